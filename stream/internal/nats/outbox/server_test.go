package outbox

import (
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func TestJetStreamRestartsUnderItsClients(t *testing.T) {
	for _, hub := range []Hub{{}, {URL: "nats-leaf://127.0.0.1:1"}} {
		log := natstest.NewLog().Logger
		s := natstest.Must(startServer(serverOptions{
			Dir: t.TempDir(), MaxStore: 1 << 30, Address: "127.0.0.1:0", Token: "s3cret", Hub: hub, Log: log,
		}))
		t.Cleanup(s.Close)
		_, err := connect.Dial(connect.Remote{URL: s.URL()}, log)
		require.ErrorContains(t, err, "Authorization")

		conn := natstest.Dial(t, connect.Remote{URL: s.URL(), Token: "s3cret"})
		for sequence := range uint64(3) {
			require.NoError(t, s.RestartJetStream())
			natstest.Must(conn.JS.CreateOrUpdateStream(t.Context(), jetstream.StreamConfig{Name: "s"}))
			require.Equal(t, sequence+1, natstest.Must(conn.JS.Publish(t.Context(), "s", nil)).Sequence)
		}
		require.Zero(t, conn.Stats().Reconnects)
	}
}
