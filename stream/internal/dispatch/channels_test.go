package dispatch

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/notify"
)

func TestAWebhookIsSignedAndItsErrorsHoldNoSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mac := hmac.New(sha256.New, []byte("key"))
		_, _ = io.Copy(mac, r.Body)
		if r.Header.Get("Oddcam-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			w.Header().Set("Retry-After", "120")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	hook := notify.Notifier{Type: notify.Webhook, URL: server.URL + "/hunter2?key=hunter2", Secret: "key"}
	require.NoError(t, SendTest(t.Context(), hook, nil))

	hook.Secret = "other"
	var answer refusal
	require.ErrorAs(t, SendTest(t.Context(), hook, nil), &answer)
	require.Equal(t, refusal{
		text: server.Listener.Addr().String() + " answered 429 Too Many Requests", temporary: true,
		retryAfter: 2 * time.Minute,
	}, answer)
	server.Close()
	err := SendTest(t.Context(), hook, nil)
	require.ErrorContains(t, err, "connection refused")
	require.NotContains(t, fmt.Sprintf("%v %v %#v", err, hook, hook), "hunter2")
}

func TestACommandGetsNamesAsTextAndNoToken(t *testing.T) {
	t.Setenv("ODDCAM_TOKEN", "hunter2")
	out := filepath.Join(t.TempDir(), "out")
	m := natstest.Anomaly(alert.AnomalyStarted, "e1", alert.Attachments{})
	m.Anomaly.Zones = []string{"$(echo till); 'x'"}
	script := `{ echo "$ODDCAM_EVENT_ID $ODDCAM_ZONES $ODDCAM_TOKEN"; cat "$ODDCAM_SNAPSHOT" -; } > "$0"`
	command := notify.Notifier{Command: []string{"sh", "-c", script, out}}
	require.NoError(t, runCommand(t.Context(), command, Notification{Message: &m, Pictures: [][]byte{[]byte("picture")}}))
	require.Contains(t, string(natstest.Must(os.ReadFile(out))), "e1 $(echo till); 'x' \npicture{")

	var answer refusal
	command.Command = []string{"sh", "-c", "exit 75"}
	require.ErrorAs(t, runCommand(t.Context(), command, Notification{}), &answer)
	require.True(t, answer.temporary)
}

func TestACommandThatHangsIsTriedAgain(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	var answer refusal
	require.ErrorAs(t, runCommand(ctx, notify.Notifier{Command: []string{"sleep", "600"}}, Notification{}), &answer)
	require.True(t, answer.temporary)
}

func TestOnlyARedirectThatKeepsThePostIsFollowed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch code, _ := strconv.Atoi(r.URL.Path[1:]); {
		case r.URL.Path == "/elsewhere":
			http.Redirect(w, r, "http://localhost:1/", http.StatusPermanentRedirect)
		case r.URL.Path == "/mute":
			panic(http.ErrAbortHandler)
		case code != 0:
			http.Redirect(w, r, "/", code)
		}
	}))
	defer server.Close()
	send := func(path string) error {
		return SendTest(t.Context(), notify.Notifier{Type: notify.Webhook, URL: server.URL + path}, nil)
	}
	require.NoError(t, send("/308"))
	require.ErrorContains(t, send("/301"), "answered 301")
	require.ErrorContains(t, send("/elsewhere"), "answered 308")
	require.ErrorContains(t, send("/mute"), "hung up without answering")
}

// A mailbox is an SMTP server with a certificate of its own, whose password is "right".
type mailbox struct {
	conn    *smtp.Conn
	taken   *atomic.Int64
	hangsUp string
}

func (*mailbox) AuthMechanisms() []string             { return []string{sasl.Plain} }
func (*mailbox) Mail(string, *smtp.MailOptions) error { return nil }
func (*mailbox) Logout() error                        { return nil }

func (*mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		if password != "right" {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

// Rcpt takes from the address when to hang up.
func (m *mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	m.hangsUp, _, _ = strings.Cut(to, "@")
	return nil
}

func (m *mailbox) Data(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	m.taken.Add(1)
	if m.hangsUp == "before" {
		_ = m.conn.Conn().Close()
	}
	return err
}

// Reset comes once the mail has been answered.
func (m *mailbox) Reset() {
	if m.hangsUp == "after" {
		_ = m.conn.Conn().Close()
	}
}

func TestMailServersAreTreatedAsTheyAre(t *testing.T) {
	var taken atomic.Int64
	web := httptest.NewTLSServer(nil)
	web.Close()
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		return &mailbox{conn: c, taken: &taken}, nil
	}))
	server.TLSConfig = &tls.Config{Certificates: web.TLS.Certificates}
	listener := natstest.Must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	send := func(password, to string) error {
		location := fmt.Sprintf("smtp://shop:%s@%s", password, listener.Addr())
		n := notify.Notifier{Type: notify.Email, URL: location, From: "shop@example.org", To: []string{to + "@example.org"}}
		return SendTest(t.Context(), n, []byte("picture"))
	}
	require.NoError(t, send("right", "owner"))
	require.NoError(t, send("right", "after"))
	require.EqualValues(t, 2, taken.Load())
	for _, err := range []error{send("wrong", "owner"), send("right", "before")} {
		var answer refusal
		require.ErrorAs(t, err, &answer)
		require.False(t, answer.temporary, "it is tried seldom")
	}
}

func TestAPictureIsMadeToSuitAPhone(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 2560, 1440))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var large bytes.Buffer
	require.NoError(t, jpeg.Encode(&large, noise, nil))
	small := Small(large.Bytes())
	require.LessOrEqual(t, len(small), smallBytes)
	require.GreaterOrEqual(t, natstest.Must(jpeg.DecodeConfig(bytes.NewReader(small))).Width, 640)
	require.Equal(t, small, Small(small))
}

func TestAQuotaThatIsUsedUpIsNotTriedAgainSoon(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, `{"code": 42908, "error": "daily message quota reached"}`, http.StatusTooManyRequests)
	}))
	defer server.Close()
	var answer refusal
	require.ErrorAs(t, SendTest(t.Context(), notify.Notifier{Type: notify.Ntfy, URL: server.URL}, []byte("jpeg")), &answer)
	require.Greater(t, answer.retryAfter, longestPause)
	require.EqualValues(t, 1, requests.Load())
	synctest.Test(t, func(t *testing.T) {
		require.Equal(t, time.Hour, untilQuota())
		time.Sleep(23*time.Hour + 50*time.Minute)
		require.Equal(t, 11*time.Minute, untilQuota())
	})
}
