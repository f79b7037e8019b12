package bus

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/natstest"
)

func TestAPublisherNamesEvidenceAndSaysWhyItFails(t *testing.T) {
	server := natstest.Start(t, "jetstream: true")
	p := natstest.Must(NewPublisher(Remote(server.Remote("")), nil))
	defer p.Close()
	m := natstest.Must(p.Publish(t.Context(), natstest.Anomaly(alert.AnomalyStarted, "e", alert.Attachments{Snapshot: []byte("picture")})))
	require.Equal(t, EvidenceBucket, m.Anomaly.Evidence.Bucket)

	server.Stop()
	natstest.Await(t, func() bool { return p.broker.Reachable() != nil })
	ctx, cancel := context.WithTimeout(t.Context(), publishTimeout/100)
	defer cancel()
	_, err := p.Publish(ctx, natstest.Status(1))
	require.ErrorContains(t, err, "not connected")
}

type permit struct{ ctx context.Context }

func (permit) Held() bool                 { return true }
func (p permit) Context() context.Context { return p.ctx }

func TestTheDeprecatedNamesStillWork(t *testing.T) {
	outbox := natstest.Must(OpenOutbox(t.Context(), OutboxOptions{Dir: t.TempDir(), Listen: "127.0.0.1:0"}))
	defer outbox.Close()
	timeline := natstest.Must(Archive(outbox).Timeline(t.Context()))
	remote, picture := Remote{URL: outbox.URL()}, alert.Attachments{Snapshot: []byte("picture")}
	outbox.Send(natstest.Anomaly(alert.AnomalyEnded, "outbox", picture))

	client := natstest.Must(Connect(remote, nil))
	defer client.Close()
	require.NoError(t, client.Publish(t.Context(), client.Attach(t.Context(), natstest.Anomaly(alert.AnomalyEnded, "client", picture))))

	depot := natstest.Must(OpenDepot(DepotOptions{Remote: remote, Worker: "a"}))
	defer depot.Close()
	courier := depot.Courier("c", permit{t.Context()})
	courier.Send(natstest.Anomaly(alert.AnomalyEnded, "courier", picture))
	courier.Close()

	natstest.Await(t, func() bool { return len(timeline.Latest(Filter{}, 9)) == 3 })
	for _, event := range timeline.Latest(Filter{}, 9) {
		require.Equal(t, picture.Snapshot, natstest.Must(client.Fetch(t.Context(), EvidenceBucket, event.Evidence.Snapshot)))
	}
}
