package history

import (
	"encoding/json"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/proof"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func newStream(t *testing.T) (jetstream.JetStream, func(alert.Message)) {
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	natstest.Must(js.CreateStream(t.Context(), connect.StreamConfig(connect.AnyCamera)))
	return js, func(m alert.Message) {
		natstest.Must(js.Publish(t.Context(), m.Subject(), natstest.Must(json.Marshal(m))))
	}
}

func TestTheTimelineFiltersAndFollowsANewStream(t *testing.T) {
	js, publish := newStream(t)
	h := New(js, Options{})
	for i, camera := range []string{"a", "b", "a", "a"} {
		if i == 3 {
			require.NoError(t, js.DeleteStream(t.Context(), connect.StreamName))
			natstest.Must(js.CreateStream(t.Context(), connect.StreamConfig(connect.AnyCamera)))
		}
		id := strconv.Itoa(i)
		publish(alert.Anomaly{Camera: camera, EventID: id, StartedAt: noon.Add(time.Duration(i) * time.Hour),
			Zones: []string{strconv.Itoa(i % 2)}}.End(noon))
		_, found := natstest.Must(h.Timeline(t.Context())).Find(id)
		require.True(t, found)
	}
	for want, filter := range map[string]inbox.Filter{
		"321": {}, "320": {Camera: "a"}, "31": {Zone: "1"},
		"21": {Since: noon.Add(time.Hour), Until: noon.Add(3 * time.Hour)},
	} {
		var got string
		for _, event := range natstest.Must(h.Timeline(t.Context())).Latest(filter, 3) {
			got += event.EventID
		}
		require.Equal(t, want, got)
	}
}

func TestAnOpenEventIsFoundBehindAnyNumberOfMessages(t *testing.T) {
	js, publish := newStream(t)
	publish(natstest.Anomaly(alert.AnomalyStarted, "open", alert.Attachments{}))
	for i := range 5100 {
		publish(natstest.Anomaly(alert.AnomalyEnded, strconv.Itoa(i), alert.Attachments{}))
	}
	publish(natstest.Anomaly(alert.AnomalyUpdated, "7", alert.Attachments{})) // a repeat, after its end
	ends := natstest.Must(New(js, Options{}).MissingEnds(t.Context(), "c"))
	require.Len(t, ends, 1)
	require.Equal(t, "open-ended", ends[0].ID)
	require.Empty(t, natstest.Must(New(js, Options{}).MissingEnds(t.Context(), "other")))
}

func TestProofFormats(t *testing.T) {
	span, ok := proof.Decode(natstest.Must(os.ReadFile("testdata/proof-v1.json")))
	require.True(t, ok)
	require.Equal(t, proof.Span{
		Version: 1, ID: "A", Camera: "gate", From: noon, Until: noon.Add(time.Hour), Life: proof.Life{Judged: true},
	}, span)
}
