package service

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// An upgrade is a service on a copy of a released state folder, with a server to forward to.
// Each folder's own server was lost after the first status, and it was killed in an event.
type upgrade struct {
	*running
	conn      *connect.Conn
	forwarded *nats.Subscription
}

func startUpgrade(t *testing.T, fixture string, gate Camera, notifiers ...notify.Notifier) upgrade {
	state := t.TempDir()
	require.NoError(t, os.CopyFS(state, os.DirFS(fixture)))
	remote := natstest.Start(t, "jetstream: true").Remote("")
	u := upgrade{conn: natstest.Dial(t, remote)}
	u.forwarded = natstest.Must(u.conn.SubscribeSync("oddcam.>"))
	require.NoError(t, u.conn.Flush())
	settings := Settings{
		State: state, NATS: subscribe.Remote(remote), Notifiers: notifiers, EvidenceAge: 876000 * time.Hour, EvidenceMiB: 256,
	}
	u.running = start(t, settings, func(ctx context.Context, s *Service) error {
		return s.Run(ctx, map[string]Camera{"gate": gate}, nil)
	})
	return u
}

func (u upgrade) next() (m alert.Message) {
	require.NoError(u.t, json.Unmarshal(natstest.Must(u.forwarded.NextMsg(time.Minute)).Data, &m))
	return m
}

func (u upgrade) nextEnd() *alert.Anomaly {
	for {
		if m := u.next(); m.Type == alert.AnomalyEnded {
			return m.Anomaly
		}
	}
}

// requireEvidence finds an object both on the page and on the other server.
func (u upgrade) requireEvidence(event *alert.Anomaly, what, name, mediaType string) {
	bucket := natstest.Must(u.conn.JS.ObjectStore(u.t.Context(), event.Evidence.Bucket))
	data := natstest.Must(bucket.GetBytes(u.t.Context(), name))
	require.Equal(u.t, mediaType, http.DetectContentType(data))
	_, shown := u.get("/api/events/" + event.EventID + "/" + what)
	require.Equal(u.t, string(data), shown)
}

func (u upgrade) awaitWatching() (status camera.Status) {
	u.awaitState("gate", "watching")
	require.Equal(u.t, []string{"watching"}, u.sink.States("gate"), "the model needs no warm-up")
	_, body := u.get("/api/cameras/gate")
	require.NoError(u.t, json.Unmarshal([]byte(body), &status))
	require.Equal(u.t, 0.55, status.Sensitivity)
	require.Len(u.t, status.Normal, 1)
	return status
}

func TestAStateFolderOfC47d795OpensWhole(t *testing.T) {
	u := startUpgrade(t, "testdata/state-v1", live())
	require.Equal(t, alert.AnomalyStarted, u.next().Type, "what had been sent is not sent again")
	event := u.nextEnd()
	require.True(t, event.Interrupted)
	u.requireEvidence(event, "snapshot", event.Evidence.Snapshot, "image/jpeg")
	u.awaitWatching()
	require.Empty(t, u.reporter.Present())
}

// This one had a whole event before the last, and a notifier whose receiver was down.
func TestAStateFolderOf6382efeOpensWhole(t *testing.T) {
	var notified atomic.Int64
	phone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { notified.Add(1) }))
	t.Cleanup(phone.Close)
	gate := live()
	gate.Model = writeStarter(t, time.Hour)
	u := startUpgrade(t, "testdata/state-v2", gate, notify.Notifier{Type: notify.Webhook, Name: "phone", URL: phone.URL})

	require.Equal(t, alert.AnomalyStarted, u.next().Type, "what had been sent is not sent again")
	whole, cutShort := u.nextEnd(), u.nextEnd()
	require.Equal(t, []bool{false, true}, []bool{whole.Interrupted, cutShort.Interrupted})
	u.requireEvidence(whole, "clip", whole.Evidence.Clip, "video/mp4")
	u.requireEvidence(cutShort, "snapshot", cutShort.Evidence.Snapshot, "image/jpeg")
	status := u.awaitWatching()
	require.Equal(t, "path", status.Zones[0].Name)
	require.Equal(t, whole.EventID, status.Normal[0].EventID)
	natstest.Await(t, func() bool { return notified.Load() >= 2 })
	require.Empty(t, u.reporter.Present())
	require.NoError(t, filepath.WalkDir(u.state, func(path string, _ fs.DirEntry, err error) error {
		require.NotContains(t, path, "replaced", "a starter that may be the old one displaces nothing")
		return err
	}))
}

// writeStarter writes a model, whose file differs with the warm-up that is on record in it.
func writeStarter(t *testing.T, warmup time.Duration) string {
	settings, path := detect.DefaultSettings(), filepath.Join(t.TempDir(), "starter.model")
	settings.Warmup = warmup
	require.NoError(t, pipeline.SaveModel(path, cameratest.Model().WithSettings(settings)))
	return path
}

// This one had two whole events before the last, one kept and seen, a verdict on each, and a notifier
// whose receiver was down. It was armed by hand, with no schedule.
func TestAStateFolderOf0ca5e1cOpensWhole(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.State, s.settings.EvidenceAge, s.settings.EvidenceMiB = t.TempDir(), 876000*time.Hour, 256
		require.NoError(t, os.CopyFS(s.settings.State, os.DirFS("testdata/state-v3")))
		s.settings.Notifiers = []notify.Notifier{{Type: notify.Webhook, Name: "phone", URL: "https://phone.invalid"}}
		s.gate.Model = ""
		s.start()
		require.Equal(t, []string{"watching"}, s.sink.States("gate"), "the model needs no warm-up")

		events, status := s.events("until=2027-01-01T00:00:00Z"), s.status()
		require.Len(t, events, 3)
		cutShort, normal, kept := events[0], events[1], events[2]
		require.Equal(t, []bool{true, true, true, false}, []bool{cutShort.Interrupted, kept.Kept, kept.Seen, normal.Seen})
		for _, e := range []inbox.Event{kept, normal} {
			require.Equal(t, "video/mp4", http.DetectContentType([]byte(s.api("GET", "events/"+e.EventID+"/clip", ""))))
		}
		require.Equal(t, []any{0.55, "path", normal.EventID, kept.EventID},
			[]any{status.Sensitivity, status.Zones[0].Name, status.Normal[0].EventID, status.Always[0].EventID})
		require.GreaterOrEqual(t, len(s.deliveries()), 3)
		require.Contains(t, s.deliveries()[0].body, kept.EventID)
		require.Empty(t, s.reporter.Present())
	})
}

func TestABackupOfFormat1IsRestored(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	require.NoError(t, Restore("testdata/backup-v1.zip", state))
	require.FileExists(t, filepath.Join(state, "secrets.json"))
	require.FileExists(t, filepath.Join(state, "controls/gate.json"))
}
