package broker

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/delivery"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

// OpenFleet starts the broker of a fleet's worker, whether or not the servers can be
// reached. It has no spool. In a cluster, what it creates has three copies.
func OpenFleet(o Options, worker string) (*Broker, error) {
	b, conn, err := dial(o, nats.RetryOnFailedConnect(true), natsconn.DropWhenStalled)
	if err != nil {
		return nil, err
	}
	b.Replicas = jet.Replicas(true)
	b.plug = func(steps *delivery.Options, camera string) func() {
		steps.Limits = delivery.Limits{Messages: 512, EvidenceBytes: 64 << 20}
		steps.Worker = worker
		steps.Reporter = o.Reporter.ForCamera(camera)
		steps.Recover = func(ctx context.Context) ([]alert.Message, error) {
			return history.MissingEnds(ctx, conn.JS, camera)
		}
		// A publisher for each camera keeps one from waiting for another's evidence.
		publisher := delivery.NewPublisher(conn, delivery.PublisherOptions{
			Retention: o.Retention, Replicated: true, NeedsJetStream: true, EvidencePause: 5 * time.Second,
			Reporter: steps.Reporter,
		})
		steps.Destination = publisher
		return publisher.Close
	}

	// Three copies can be placed only while three servers are up, so do not wait for an alert.
	ctx, stop := context.WithCancel(context.Background())
	var creating sync.WaitGroup
	creating.Go(func() { _ = async.Retry(ctx, 2*time.Second, func() error { return b.createReplicated(ctx, conn) }) })
	b.closers = append(b.closers, creating.Wait, stop)
	return b, nil
}

func (b *Broker) createReplicated(ctx context.Context, conn *natsconn.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, 2*natsconn.RequestTimeout)
	defer cancel()
	subject := jet.AnomalySubject(jet.AnyCamera)
	if err := jet.EnsureStream(ctx, conn.JS, jet.AnyCamera, subject, jet.Replicas(true)); err != nil {
		return err
	}
	if err := evidence.NewWriter(conn.JS, evidence.Bucket, b.options.Retention, jet.Replicas(true)).Open(ctx); err != nil {
		return err
	}
	streams, err := jet.Streams(ctx, conn.JS, subject)
	for _, stream := range streams {
		if info := stream.CachedInfo(); info.Config.Replicas == 1 && info.Cluster != nil && info.Cluster.Name != "" {
			b.options.Reporter.Warn("the alerts' stream has one copy, so it will not outlast its server",
				"stream", info.Config.Name)
		}
	}
	return err
}

// OpenDirect starts a broker with neither spool nor fence, for a sender that can wait. It
// fails if the server cannot be reached now.
func OpenDirect(o Options) (*Broker, error) {
	b, conn, err := dial(o)
	if err != nil {
		return nil, err
	}
	b.plug = func(steps *delivery.Options, _ string) func() {
		publisher := delivery.NewPublisher(conn, delivery.PublisherOptions{
			Retention: o.Retention, EvidencePause: time.Minute, Reporter: o.Reporter,
		})
		steps.Destination = publisher
		return publisher.Close
	}
	return b, nil
}

func dial(o Options, extra ...nats.Option) (*Broker, *natsconn.Conn, error) {
	conn, err := natsconn.Dial(o.Remote, o.Reporter.Logger, extra...)
	if err != nil {
		return nil, nil, err
	}
	b := newBroker(o)
	b.History, b.stores = history.New(conn.JS), []jetstream.JetStream{conn.JS}
	b.Retention = o.Retention
	b.url, b.conns = o.Remote.String(), []*natsconn.Conn{conn}
	b.closers = append(b.closers, conn.Close)
	return b, conn, nil
}
