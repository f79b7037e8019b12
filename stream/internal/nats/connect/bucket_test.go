package connect_test

import (
	"bytes"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func openBucket(t *testing.T) (jetstream.JetStream, *connect.Bucket) {
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	return js, natstest.Must(connect.OpenBucket(t.Context(), js,
		jetstream.ObjectStoreConfig{Bucket: "B", MaxBytes: 1 << 20, Replicas: 3}, 0))
}

func messages(t *testing.T, js jetstream.JetStream) uint64 {
	return natstest.Must(js.Stream(t.Context(), "OBJ_B")).CachedInfo().State.Msgs
}

func TestAFailedWriteLeavesTheOldObjectAndNoParts(t *testing.T) {
	js, b := openBucket(t)
	for _, text := range []string{"first", "second"} {
		require.NoError(t, b.Write(t.Context(), jetstream.ObjectMeta{Name: "model"}, bytes.Repeat([]byte(text), 30_000)))
	}
	require.Error(t, b.Write(t.Context(), jetstream.ObjectMeta{Name: "model"}, make([]byte, 2<<20)))
	require.Equal(t, bytes.Repeat([]byte("second"), 30_000), natstest.Must(b.GetBytes(t.Context(), "model")))
	require.EqualValues(t, 3, messages(t, js), "two chunks and a description")

	require.NoError(t, b.Remove(t.Context(), "model", false))
	require.Zero(t, messages(t, js))
}

func TestASweepTakesAbandonedPartsAndNamesWhatLacksOne(t *testing.T) {
	js, b := openBucket(t)
	natstest.Must(b.PutString(t.Context(), "kept", "kept"))
	torn := natstest.Must(b.PutString(t.Context(), "torn", "torn"))
	stream := natstest.Must(js.Stream(t.Context(), "OBJ_B"))
	require.NoError(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject("$O.B.C."+torn.NUID)))
	natstest.Must(js.Publish(t.Context(), "$O.B.C.cut-off", []byte("part")))

	require.Equal(t, []string{"torn"}, natstest.Must(b.Sweep(t.Context(), connect.AbandonedAfter)))
	require.EqualValues(t, 4, messages(t, js), "a young part may be of a write in progress")
	natstest.Must(b.Sweep(t.Context(), 0))
	require.EqualValues(t, 3, messages(t, js))
	require.Equal(t, "kept", natstest.Must(b.GetString(t.Context(), "kept")))
}
