package bus

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func TestAPublisherNamesEvidenceAndSaysWhyItFails(t *testing.T) {
	server := natstest.Start(t, "jetstream: true")
	p := natstest.Must(NewPublisher(Remote(server.Remote("")), nil))
	defer p.Close()
	m := natstest.Must(p.Publish(t.Context(),
		natstest.Anomaly(alert.AnomalyStarted, "e", alert.Attachments{Snapshot: []byte("picture")})))
	require.Equal(t, "ODDCAM_EVIDENCE", m.Anomaly.Evidence.Bucket)

	server.Stop()
	natstest.Await(t, func() bool { return p.broker.Reachable() != nil })
	ctx, cancel := context.WithTimeout(t.Context(), publishTimeout/100)
	defer cancel()
	_, err := p.Publish(ctx, natstest.Status(1))
	require.ErrorContains(t, err, "not connected")
}
