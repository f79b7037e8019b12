package history

import (
	"bytes"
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
)

func idsOf(t *testing.T, h *History, f inbox.Filter) (ids []string) {
	for _, e := range natstest.Must(h.Timeline(t.Context())).Latest(f, 100) {
		ids = append(ids, e.EventID)
	}
	return ids
}

func TestEachDayKeepsItsNearestMisses(t *testing.T) {
	js, _ := newStream(t)
	h := New(js, Options{})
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
	require.ElementsMatch(t, best, idsOf(t, New(js, Options{}), inbox.Filter{NearMisses: true}))
	require.Len(t, natstest.Must(natstest.Must(js.ObjectStore(t.Context(),
		shelfBucket)).List(t.Context())), 20)
	require.Empty(t, idsOf(t, h, inbox.Filter{}))
	require.False(t, h.HasRoomFor("c", noon.Add(8*time.Hour), 0.55))
	require.True(t, h.HasRoomFor("c", noon.Add(24*time.Hour), 0.55))

	add("better", 21*time.Minute, 0.99)
	add("worse", 22*time.Minute, 0.98)
	add("next week", 7*24*time.Hour, 0.5)
	all := idsOf(t, h, inbox.Filter{NearMisses: true})
	require.Len(t, all, inbox.NearMissesADay)
	require.Contains(t, all, "next week")
	require.NotContains(t, all, "2", "one occasion has one place")
	require.NotContains(t, all, "worse")
}

func TestKeptEventsOutlastTheStreamAndRefuseMoreWhenFull(t *testing.T) {
	js, publish := newStream(t)
	h, clip := New(js, Options{}), bytes.Repeat([]byte("clip"), 400_000)
	h.Retention = Retention{Age: time.Hour, MiB: 4}
	writer := NewWriter(js, EvidenceBucket, Retention{}, 1)
	for i, want := range []error{nil, nil, ErrKeptFull} {
		id := strconv.Itoa(i)
		publish(natstest.Must(writer.Store(t.Context(),
			natstest.Anomaly(alert.AnomalyEnded, id, alert.Attachments{Clip: clip}))))
		require.ErrorIs(t, h.Keep(t.Context(), id), want)
	}
	require.NoError(t, js.DeleteStream(t.Context(), connect.StreamName))
	require.NoError(t, js.DeleteObjectStore(t.Context(), EvidenceBucket))

	h = New(js, Options{})
	require.Equal(t, []string{"1", "0"}, idsOf(t, h, inbox.Filter{}))
	e, _ := h.timeline.Find("0")
	require.Equal(t, clip, natstest.Must(h.Fetch(t.Context(), e.Evidence.Bucket, e.Evidence.Clip)))
	require.NoError(t, h.Release(t.Context(), "0"))
	require.Equal(t, []string{"1"}, idsOf(t, h, inbox.Filter{OnlyKept: true}))
	wanted, all := h.timeline.KeptBytes("")
	require.Equal(t, all/2, wanted, "its room is free at once")
}

func TestStoredFormatsOpen(t *testing.T) {
	js, _ := newStream(t)
	read := func(name string) []byte { return natstest.Must(os.ReadFile("testdata/" + name)) }
	natstest.Must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: formerShelf}))
	natstest.Must(js.Publish(t.Context(), formerShelf, read("shelf-v1.json")))
	former := natstest.Must(js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: formerKept}))
	natstest.Must(former.PutString(t.Context(), "gate/kept/clip.mp4", "clip"))

	h := New(js, Options{})
	h.timeline.Note(decodeNote(read("note-v1.json")))
	kept, attached, err := h.Export(t.Context(), "kept")
	require.NoError(t, err)
	require.Equal(t, []any{true, true, "clip"}, []any{kept.Kept, kept.Seen, string(attached.Clip)})
	require.Equal(t, []string{shelfBucket}, natstest.Must(h.buckets(t.Context())))

	require.Equal(t, inbox.Note{Deed: inbox.Released, Events: []string{"kept"}, Camera: "gate", At: noon},
		decodeNote(read("note-v2.json")))
	place, c := decodeCopy(read("copy-v1.json"))
	require.Equal(t, []any{"kept.0", "gate/kept/clip.mp4", noon}, []any{place, c.Evidence.Clip, c.Stored})
}
