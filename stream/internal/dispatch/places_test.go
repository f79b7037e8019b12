package dispatch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/notify"
)

func TestAnEditedNotifierTakesOverItsOwnState(t *testing.T) {
	js := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")).JS
	places := Places{JetStream: js, Own: true, Reporter: natstest.NewLog().Reporter}
	states := func(keys ...string) (states []string) {
		for i, place := range places.Take(t.Context(), keys) {
			data, revision, err := place.Shelf.Load(t.Context())
			require.NoError(t, err)
			states = append(states, string(data))
			natstest.Must(place.Shelf.Save(t.Context(), []byte(keys[i]), revision))
		}
		return states
	}
	states("ntfy-1", "webhook-1", "webhook-2", "email-1")
	require.Equal(t, []string{"email-1", "webhook-1", "webhook-2", "ntfy-1"},
		states("email-2", "webhook-3", "webhook-4", "ntfy-1"))
	require.Equal(t, []string{"webhook-4"}, states("webhook-4"))
	require.Equal(t, []string{"webhook-4", ""}, states("webhook-4", "ntfy-1"), "one that was removed starts afresh")
}

func TestANotifierEndsWithItsConnection(t *testing.T) {
	conn, reporter := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")), natstest.NewLog().Reporter
	place := Places{JetStream: conn.JS, Reporter: reporter}.Take(t.Context(), []string{"a"})[0]
	conn.Close()
	n := New(Options{Settings: notify.Notifier{Name: "a"}, Shelf: place.Shelf, Reporter: reporter, Now: time.Now})
	require.ErrorContains(t, n.Run(t.Context(), place.Messages), "connection closed")
}
