package notifier

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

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
	require.Equal(t, refusal{server.Listener.Addr().String() + " answered 429 Too Many Requests", true,
		2 * time.Minute}, answer)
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
