package history

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func TestTheOldestEvidenceMakesRoom(t *testing.T) {
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	w := NewWriter(js, EvidenceBucket, Retention{Age: time.Hour, MiB: 4}, 1)
	store := func(kind alert.Type, event int, attached alert.Attachments) alert.Evidence {
		return natstest.Must(w.Store(t.Context(), natstest.Anomaly(kind, strconv.Itoa(event), attached))).Anomaly.Evidence
	}
	var clips []string
	for event := range 30 {
		clips = append(clips, store(alert.AnomalyStarted, event, alert.Attachments{Clip: make([]byte, 300_000)}).Clip)
	}
	require.NotContains(t, clips, "")
	_, err := Fetch(t.Context(), js, EvidenceBucket, clips[0])
	require.ErrorIs(t, err, ErrNoObject)
	require.Zero(t, store(alert.AnomalyEnded, 0, alert.Attachments{}), "its clip has gone since it started")
	require.Equal(t, clips[22], store(alert.AnomalyEnded, 22, alert.Attachments{}).Clip)

	info := natstest.Must(js.Stream(t.Context(), "OBJ_"+EvidenceBucket)).CachedInfo()
	require.Equal(t, time.Hour, info.Config.MaxAge)
	require.EqualValues(t, 2*len(natstest.Must(w.bucket.List(t.Context()))), info.State.NumSubjects, "no marker is left")

	huge := alert.Attachments{Clip: make([]byte, 3<<20), Snapshot: []byte("picture")}
	m, err := w.Store(t.Context(), natstest.Anomaly(alert.AnomalyEnded, "huge", huge))
	require.ErrorIs(t, err, ErrTooLarge)
	require.Equal(t, alert.Attachments{Snapshot: huge.Snapshot},
		natstest.Must(New(js, Options{}).Load(t.Context(), m.Anomaly.Evidence)))
	require.Len(t, natstest.Must(Fetch(t.Context(), js, EvidenceBucket, clips[22])), 300_000)
}
