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

const longestAnswer = 1 << 16

// web follows a redirect only on the same host, and if it keeps the method. Any other would lose the
// notification without an error, or give it to a stranger.
var web = &http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
	first := before[0].URL
	isSafe := next.URL.Hostname() == first.Hostname() && (next.URL.Scheme == first.Scheme || next.URL.Scheme == "https")
	if next.Method != before[0].Method || !isSafe || len(before) > 3 {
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
	answer, err := request(ctx, http.MethodPost, n, query, header, body)
	if err != nil {
		return err
	}
	_, _ = io.CopyN(io.Discard, answer, longestAnswer) // so that the connection is used again
	return answer.Close()
}

// request returns the body of an answer that is a success.
func request(
	ctx context.Context, method string, n notify.Notifier, query url.Values, header http.Header, body []byte,
) (io.ReadCloser, error) {
	r, err := http.NewRequestWithContext(ctx, method, n.URL, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its url is not valid")
	}
	if query != nil {
		r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+query.Encode(), "&")
	}
	r.Header = header
	if n.Token != "" {
		header.Set("Authorization", "Bearer "+n.Token)
	}
	response, err := web.Do(r)
	if err != nil {
		return nil, errors.Unwrap(err) // the outer error quotes the URL
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	return nil, refusalOf(n, r.URL.Host, response)
}

func refusalOf(n notify.Notifier, host string, response *http.Response) refusal {
	var reason struct {
		Code  int
		Error string
	}
	if n.Type == notify.Ntfy { // another's answer might quote a secret
		_ = json.NewDecoder(io.LimitReader(response.Body, longestAnswer)).Decode(&reason)
	}
	code := response.StatusCode
	text := fmt.Sprintf("%s answered %d %s: %.200s", host, code, http.StatusText(code), reason.Error)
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
