package connect_test

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func take(t *testing.T, c *connect.Consumer) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	m := natstest.Must(c.Next(ctx))
	require.NoError(t, m.Done(ctx))
	return string(m.Data())
}

func TestReadingOutlastsTheLossOfTheConsumerAndOfTheStore(t *testing.T) {
	t.Parallel()
	server, log := natstest.Start(t, "jetstream: true"), natstest.NewLog()
	c := connect.NewConsumer(natstest.Dial(t, server.Remote("")).JS,
		connect.ConsumerOptions{Name: "me", Reporter: log.Reporter})
	require.NoError(t, c.Attach(t.Context()))
	publish := func(text string) jetstream.JetStream {
		js := natstest.Dial(t, server.Remote("")).JS
		require.NoError(t, connect.EnsureStream(t.Context(), js, "c", "oddcam.c.status", 1))
		natstest.Must(js.Publish(t.Context(), "oddcam.c.status", []byte(text)))
		return js
	}
	js := publish("first")
	require.Equal(t, "first", take(t, c))

	require.NoError(t, js.DeleteConsumer(t.Context(), connect.StreamName, "me"))
	publish("second")
	require.Equal(t, "second", take(t, c), "and nothing comes twice")
	require.Contains(t, log.String(), "lost this name's place")

	server.Stop()
	server.Options.StoreDir = t.TempDir()
	server.Restart()
	publish("third")
	require.Equal(t, "third", take(t, c))
}

func TestWorkQueuesForSingleCamerasAreAllRead(t *testing.T) {
	t.Parallel()
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	for _, camera := range []string{"a", "b"} {
		config := connect.StreamConfig(camera)
		config.Retention = jetstream.WorkQueuePolicy
		natstest.Must(js.CreateStream(t.Context(), config))
		natstest.Must(js.Publish(t.Context(), "oddcam."+camera+".status", []byte(camera)))
	}
	c := connect.NewConsumer(js, connect.ConsumerOptions{Name: "me", Reporter: natstest.NewLog().Reporter})
	require.Equal(t, "ab", take(t, c)+take(t, c))
}
