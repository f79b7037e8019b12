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
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/nats/proof"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func newStream(t *testing.T) (jetstream.JetStream, func(alert.Message)) {
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	natstest.Must(js.CreateStream(t.Context(), jet.StreamConfig(jet.AnyCamera)))
	return js, func(m alert.Message) {
		natstest.Must(js.Publish(t.Context(), m.Subject(), natstest.Must(json.Marshal(m))))
	}
}

func TestTheTimelineFiltersAndFollowsANewStream(t *testing.T) {
	js, publish := newStream(t)
	h := New(js)
	for i, camera := range []string{"a", "b", "a", "a"} {
		if i == 3 {
			require.NoError(t, js.DeleteStream(t.Context(), jet.StreamName))
			natstest.Must(js.CreateStream(t.Context(), jet.StreamConfig(jet.AnyCamera)))
		}
		id := strconv.Itoa(i)
		publish(alert.Anomaly{Camera: camera, EventID: id, StartedAt: noon.Add(time.Duration(i) * time.Hour),
			Zones: []string{strconv.Itoa(i % 2)}}.End(noon))
		_, found := natstest.Must(h.Timeline(t.Context())).Find(id)
		require.True(t, found)
	}
	for want, filter := range map[string]Filter{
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
	ends := natstest.Must(MissingEnds(t.Context(), js, "c"))
	require.Len(t, ends, 1)
	require.Equal(t, "open-ended", ends[0].ID)
	require.Empty(t, natstest.Must(MissingEnds(t.Context(), js, "other")))
}

func TestWhatNoProofCoversIsAStop(t *testing.T) {
	var timeline Timeline
	at := func(minute time.Duration) time.Time { return noon.Add(minute * time.Minute) }
	for i, state := range []string{"watching", "covered", "watching"} {
		status := &alert.Status{Camera: "yard", State: state}
		timeline.Add(alert.Message{Type: alert.CameraStatus, Time: at(30 * time.Duration(i)), Status: status})
	}
	for i, span := range [][2]time.Duration{{0, 10}, {12, 40}, {45, 70}} {
		timeline.Proofs.Add(proof.Span{ID: strconv.Itoa(i), Camera: "yard", From: at(span[0]), Until: at(span[1])})
	}
	require.Equal(t, []Gap{
		{at(10), at(12), "stopped"}, {at(30), at(40), "covered"}, {at(40), at(45), "stopped"},
		{at(45), at(60), "covered"}, {at(70), at(80), "stopped"},
	}, timeline.Gaps("yard", noon, at(80)))
	require.Empty(t, timeline.Gaps("yard", at(60), at(70).Add(proof.Period)), "the next proof is not yet due")
}

func TestProofFormats(t *testing.T) {
	span, ok := proof.Decode(natstest.Must(os.ReadFile("testdata/proof-v1.json")))
	require.True(t, ok)
	require.Equal(t, proof.Span{
		Version: 1, ID: "A", Camera: "gate", From: noon, Until: noon.Add(time.Hour), Life: proof.Life{Judged: true},
	}, span)
}
