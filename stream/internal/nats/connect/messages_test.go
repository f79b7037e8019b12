package connect_test

import (
	"context"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

// A miscounting stream has new consumers that say none is pending, as a server's now and then do.
type miscounting struct{ jetstream.Stream }

func (m miscounting) CreateConsumer(ctx context.Context, c jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	consumer, err := m.Stream.CreateConsumer(ctx, c)
	if err == nil {
		consumer.CachedInfo().NumPending = 0
	}
	return consumer, err
}

func TestReadMissesNothingThatTheServerHasNotCounted(t *testing.T) {
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	natstest.Must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "S", Subjects: []string{"s.*"}}))
	for _, subject := range []string{"s.a", "s.a", "s.b", "s.a", "s.b"} {
		natstest.Must(js.Publish(t.Context(), subject, nil))
	}
	stream := natstest.Must(js.Stream(t.Context(), "S"))
	for subject, wanted := range map[string][]uint64{"": {2, 3, 4, 5}, "s.a": {2, 4}} {
		for _, from := range []jetstream.Stream{stream, miscounting{stream}} {
			var read []uint64
			visit := func(sequence uint64, _ []byte) { read = append(read, sequence) }
			require.NoError(t, connect.Read(t.Context(), from, subject, 2, visit))
			require.Equal(t, wanted, read)
		}
	}
}
