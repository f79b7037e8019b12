package dispatch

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

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

// web follows a redirect only on the same host, and if it keeps the POST. Any other would lose the
// notification without an error, or give it to a stranger.
var web = &http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
	first := before[0].URL
	isSafe := next.URL.Hostname() == first.Hostname() && (next.URL.Scheme == first.Scheme || next.URL.Scheme == "https")
	if next.Method != http.MethodPost || !isSafe || len(before) > 3 {
		return http.ErrUseLastResponse
	}
	return nil
}}

// cloudEvent returns the message that caused a notification, or else one that holds its text.
func cloudEvent(what Notification) ([]byte, error) {
	if what.Message != nil {
		return json.Marshal(what.Message)
	}
	data := map[string]string{"title": what.Title, "text": what.Text}
	return json.Marshal(alert.NewEnvelope(what.ID, "/oddcam", what.Type, time.Now(), data))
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
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16))
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	var reason struct {
		Code  int
		Error string
	}
	if n.Type == notify.Ntfy { // another's answer might quote a secret
		_ = json.Unmarshal(answer, &reason)
	}
	text := fmt.Sprintf("%s answered %d %s: %.200s", request.URL.Host, code, http.StatusText(code), reason.Error)
	pause := retryAfter(response.Header.Get("Retry-After"))
	if reason.Code == quotaUsedUp {
		pause = untilQuota()
	}
	return refusal{
		text: strings.TrimSuffix(text, ": "), code: reason.Code, retryAfter: pause,
		temporary: code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests,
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
