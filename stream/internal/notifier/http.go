package notifier

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

// ntfyText is the most that ntfy takes as a message, in bytes.
const ntfyText = 4000

// A redirect would turn a POST into a GET, and lose the notification without an error.
var web = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// cloudEvent returns the message that caused a notification, or else one that holds its text.
func cloudEvent(what Notification) ([]byte, error) {
	if what.Message != nil {
		return json.Marshal(what.Message)
	}
	data := map[string]string{"title": what.Title, "text": what.Text}
	return json.Marshal(alert.NewEnvelope(uuid.NewString(), "/oddcam", what.Type, time.Now(), data))
}

func sendWebhook(ctx context.Context, n notify.Notifier, what Notification) error {
	body, err := cloudEvent(what)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {alert.ContentType}}
	if n.Secret != "" {
		mac := hmac.New(sha256.New, []byte(n.Secret))
		mac.Write(body)
		header.Set("Oddcam-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	if what.Link != "" {
		header.Set("Oddcam-Link", what.Link)
	}
	if what.HeldBack > 0 {
		header.Set("Oddcam-Held-Back", strconv.Itoa(what.HeldBack))
	}
	return post(ctx, n, nil, header, body)
}

// sendNtfy puts its words in the query, where any character stays text.
func sendNtfy(ctx context.Context, n notify.Notifier, what Notification) error {
	text := strings.ToValidUTF8(what.Text[:min(len(what.Text), ntfyText)], "")
	query := url.Values{"title": {what.Title}}
	if what.Link != "" {
		query.Set("click", what.Link)
	}
	if len(what.Pictures) > 0 {
		withPicture := url.Values{
			"title": query["title"], "click": query["click"], "message": {text}, "filename": {"snapshot.jpg"},
		}
		err := post(ctx, n, withPicture, http.Header{}, what.Pictures[0])
		// A server may take no attachments, or none so large. The words still matter.
		if answer, ok := errors.AsType[refusal](err); !ok || answer.temporary {
			return err
		}
	}
	return post(ctx, n, query, http.Header{}, []byte(text))
}

func post(ctx context.Context, n notify.Notifier, query url.Values, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("its url is not valid")
	}
	if query != nil {
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+query.Encode(), "&")
	}
	request.Header = header
	if n.Token != "" {
		header.Set("Authorization", "Bearer "+n.Token)
	}
	response, err := web.Do(request)
	if err != nil {
		return errors.Unwrap(err) // the outer error quotes the URL
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<16)
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	return refusal{
		text:       fmt.Sprintf("%s answered %d %s", request.URL.Host, code, http.StatusText(code)),
		temporary:  code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests,
		retryAfter: retryAfter(response.Header.Get("Retry-After")),
	}
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
