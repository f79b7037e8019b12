package service

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

// fillState stores so many events, of two messages each, by a server that does not wait for the disk.
func fillState(b *testing.B, state string, events int) {
	options := &server.Options{JetStream: true, StoreDir: state + "/outbox", DontListen: true, NoSigs: true}
	filler := natstest.Must(server.NewServer(options))
	filler.Start()
	defer filler.WaitForShutdown()
	defer filler.Shutdown()
	conn := natstest.Must(nats.Connect("", nats.InProcessServer(filler)))
	defer conn.Close()
	js := natstest.Must(jetstream.New(conn))
	natstest.Must(js.CreateStream(b.Context(), connect.StreamConfig(connect.AnyCamera)))
	for i := range events {
		id, at := uuid.NewString(), time.Now().Add(time.Duration(i-events)*time.Minute)
		name := func(part string) string { return fmt.Sprint("gate/", id, "/", part, "-0123abcd.jpg") }
		m := alert.Anomaly{
			Camera: "gate", EventID: id, StartedAt: at, TimeZone: "Europe/Berlin", Score: 1.5, Boxes: make([]alert.Box, 2),
			Reason: alert.Reason{Kind: "unusual_scene", Text: "the place looks as it seldom has"},
			Evidence: alert.Evidence{
				Bucket: "ODDCAM_EVIDENCE", Snapshot: name("snapshot"), Clip: name("clip"), Crop: name("crop"), Usual: name("usual"),
			},
		}.End(at)
		for _, m.Type = range []alert.Type{alert.AnomalyStarted, alert.AnomalyEnded} {
			natstest.Must(js.Publish(b.Context(), m.Subject(), natstest.Must(json.Marshal(m))))
		}
	}
}

// BenchmarkTheFirstPage runs from the start of a service with a full inbox to the first page of that.
func BenchmarkTheFirstPage(b *testing.B) {
	settings := DefaultSettings()
	settings.State = b.TempDir()
	fillState(b, settings.State, 50_000)
	for b.Loop() {
		s := newService(settings)
		s.hidden = true
		s.startLog(nil)
		require.NoError(b, s.open(b.Context(), nil))
		page := httptest.NewRecorder()
		s.page.ServeHTTP(page, httptest.NewRequest("GET", s.Page()+"/api/events?grouped=true&limit=50", nil))
		b.StopTimer()
		require.Contains(b, page.Body.String(), `"total":50000`)
		s.Close()
		b.StartTimer()
	}
}
