package jet_test

import (
	"bytes"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func openBucket(t *testing.T) (jetstream.JetStream, *jet.Bucket) {
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	return js, natstest.Must(jet.OpenBucket(t.Context(), js,
		jetstream.ObjectStoreConfig{Bucket: "B", MaxBytes: 1 << 20, Replicas: 3}, 0))
}

func messages(t *testing.T, js jetstream.JetStream) uint64 {
	return natstest.Must(js.Stream(t.Context(), "OBJ_B")).CachedInfo().State.Msgs
}

func TestAFailedWriteLeavesTheOldObjectAndNoParts(t *testing.T) {
	js, b := openBucket(t)
	for _, text := range []string{"first", "second"} {
		require.NoError(t, b.Write(t.Context(), "model", "text/plain", bytes.Repeat([]byte(text), 30_000)))
	}
	require.Error(t, b.Write(t.Context(), "model", "text/plain", make([]byte, 2<<20)))
	require.Equal(t, bytes.Repeat([]byte("second"), 30_000), natstest.Must(b.GetBytes(t.Context(), "model")))
	require.EqualValues(t, 3, messages(t, js), "two chunks and a description")

	require.NoError(t, b.Remove(t.Context(), natstest.Must(b.Info(t.Context(), "model"))))
	require.Zero(t, messages(t, js))
}

func TestASweepTakesMarkersAndAbandonedParts(t *testing.T) {
	js, b := openBucket(t)
	for _, name := range []string{"kept", "deleted"} {
		natstest.Must(b.PutString(t.Context(), name, name))
	}
	require.NoError(t, b.Delete(t.Context(), "deleted"))
	natstest.Must(js.Publish(t.Context(), "$O.B.C.cut-off", []byte("part")))

	require.Len(t, natstest.Must(b.Sweep(t.Context(), jet.AbandonedAfter)), 1)
	require.EqualValues(t, 3, messages(t, js), "a young part may be of a write in progress")
	natstest.Must(b.Sweep(t.Context(), 0))
	require.EqualValues(t, 2, messages(t, js))
	require.Equal(t, "kept", natstest.Must(b.GetString(t.Context(), "kept")))
}
