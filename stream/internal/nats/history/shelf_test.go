package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func idsOf(t *testing.T, h *History, f Filter) (ids []string) {
	for _, e := range natstest.Must(h.Timeline(t.Context())).Latest(f, 100) {
		ids = append(ids, e.EventID)
	}
	return ids
}

func TestEachDayKeepsItsNearestMisses(t *testing.T) {
	js, _ := newStream(t)
	h := New(js)
	add := func(id string, after time.Duration, score float32) {
		m := alert.Anomaly{Camera: "c", EventID: id, StartedAt: noon.Add(after), Score: score, TimeZone: "UTC"}.End(noon)
		m.Attached.Snapshot = []byte(id)
		require.NoError(t, h.AddNearMiss(t.Context(), m))
	}
	var best []string
	for i := range 30 {
		add(strconv.Itoa(i), time.Duration(i)*10*time.Minute, 0.5+float32(i*7%30)/100)
		if i*7%30 >= 10 {
			best = append(best, strconv.Itoa(i))
		}
	}
	require.ElementsMatch(t, best, idsOf(t, New(js), Filter{NearMisses: true}))
	require.Len(t, natstest.Must(natstest.Must(js.ObjectStore(t.Context(),
		evidence.NearMissBucket)).List(t.Context())), 20)
	require.Empty(t, idsOf(t, h, Filter{}))
	require.False(t, h.HasRoomFor("c", noon.Add(8*time.Hour), 0.55))
	require.True(t, h.HasRoomFor("c", noon.Add(24*time.Hour), 0.55))

	add("better", 21*time.Minute, 0.99)
	add("worse", 22*time.Minute, 0.98)
	add("next week", 7*24*time.Hour, 0.5)
	all := idsOf(t, h, Filter{NearMisses: true})
	require.Len(t, all, NearMissesADay)
	require.Contains(t, all, "next week")
	require.NotContains(t, all, "2", "one occasion has one place")
	require.NotContains(t, all, "worse")
}

func TestKeptEventsOutlastTheStreamAndRefuseMoreWhenFull(t *testing.T) {
	js, publish := newStream(t)
	h, clip := New(js), bytes.Repeat([]byte("clip"), 400_000)
	h.Retention = evidence.Retention{Age: time.Hour, MiB: 4}
	writer := evidence.NewWriter(js, evidence.Bucket, evidence.Retention{}, 1)
	for i, want := range []error{nil, nil, evidence.ErrKeptFull} {
		id := strconv.Itoa(i)
		publish(natstest.Must(writer.Store(t.Context(),
			natstest.Anomaly(alert.AnomalyEnded, id, alert.Attachments{Clip: clip}))))
		e, _ := natstest.Must(h.Timeline(t.Context())).Find(id)
		require.ErrorIs(t, h.Keep(t.Context(), e), want)
	}
	require.NoError(t, js.DeleteStream(t.Context(), jet.StreamName))
	require.NoError(t, js.DeleteObjectStore(t.Context(), evidence.Bucket))

	h = New(js)
	require.Equal(t, []string{"1", "0"}, idsOf(t, h, Filter{}))
	e, _ := h.timeline.Find("0")
	require.Equal(t, clip, natstest.Must(h.Fetch(t.Context(), e.Evidence.Bucket, e.Evidence.Clip)))
	require.NoError(t, h.Release(t.Context(), e))
	require.Equal(t, []string{"1"}, idsOf(t, h, Filter{}))
	_, err := h.Fetch(t.Context(), e.Evidence.Bucket, e.Evidence.Clip)
	require.ErrorIs(t, err, evidence.ErrNoObject)
}

func TestAKeptEventIsNotPushedOutOfTheTimeline(t *testing.T) {
	var timeline Timeline
	timeline.addShelved(natstest.Must(os.ReadFile("testdata/shelf-v1.json")))
	for i := range timelineEvents + 1 {
		timeline.Add(alert.Anomaly{EventID: fmt.Sprint(i)}.End(noon))
	}
	timeline.addNote(natstest.Must(os.ReadFile("testdata/note-v1.json")))
	kept, _ := timeline.Find("kept")
	require.Equal(t, []any{true, true, "gate/kept/clip.mp4"}, []any{kept.Kept, kept.Seen, kept.Evidence.Clip})
	_, found := timeline.Find("1")
	require.False(t, found)
}

func TestAnEventThatACrashCutShortEndsWhenItWasLastHeardOf(t *testing.T) {
	var timeline Timeline
	a := alert.Anomaly{EventID: "e", StartedAt: noon}
	timeline.Add(alert.Message{Type: alert.AnomalyUpdated, Time: noon.Add(9 * time.Second), Anomaly: new(a)})
	a.Interrupted = true
	timeline.Add(a.End(noon.Add(5 * time.Hour)))
	e, _ := timeline.Find("e")
	require.Equal(t, noon.Add(9*time.Second), e.EndedAt)
	require.Contains(t, string(natstest.Must(json.Marshal(e))), `"interrupted":true`)
}
