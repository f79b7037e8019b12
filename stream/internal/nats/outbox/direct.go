package outbox

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// OpenFleet starts the broker of a fleet's worker, whether or not the servers can be
// reached. It has no spool. In a cluster, what it creates has three copies.
func OpenFleet(o Options, worker string) (*Broker, error) {
	b, conn, err := dial(o, nats.RetryOnFailedConnect(true), connect.DropWhenStalled)
	if err != nil {
		return nil, err
	}
	b.replicas = connect.Replicated
	b.plug = func(steps *senderOptions, camera string) *publisher {
		steps.Limits = limits{Messages: 512, EvidenceBytes: 64 << 20}
		steps.Worker, steps.Reporter = worker, o.Reporter.ForCamera(camera)
		steps.Recover = func(ctx context.Context) ([]alert.Message, error) { return b.MissingEnds(ctx, camera) }
		// A publisher for each camera keeps one from waiting for another's evidence.
		return newPublisher(conn, publisherOptions{
			Retention: o.Retention, Replicas: b.replicas, NeedsJetStream: true, EvidencePause: 5 * time.Second,
			Reporter: steps.Reporter,
		})
	}

	// Three copies can be placed only while three servers are up, so do not wait for an alert.
	ctx, stop := context.WithCancel(context.Background())
	var creating sync.WaitGroup
	creating.Go(func() { _ = async.Retry(ctx, 2*time.Second, func() error { return b.createReplicated(ctx, conn) }) })
	b.closers = append(b.closers, creating.Wait, stop)
	return b, nil
}

func (b *Broker) createReplicated(ctx context.Context, conn *connect.Conn) error {
	subject := connect.AnomalySubject(connect.AnyCamera)
	if err := connect.EnsureStream(ctx, conn.JS, connect.AnyCamera, subject, b.replicas); err != nil {
		return err
	}
	if err := history.NewWriter(conn.JS, history.EvidenceBucket, b.Retention, b.replicas).Open(ctx); err != nil {
		return err
	}
	streams, err := connect.Streams(ctx, conn.JS, subject)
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
	b.plug = func(*senderOptions, string) *publisher {
		return newPublisher(conn, publisherOptions{Retention: o.Retention, EvidencePause: time.Minute, Reporter: o.Reporter})
	}
	return b, nil
}

func dial(o Options, extra ...nats.Option) (*Broker, *connect.Conn, error) {
	conn, err := connect.Dial(o.Remote, o.Reporter.Logger, extra...)
	if err != nil {
		return nil, nil, err
	}
	b := newBroker(o)
	b.History = history.New(conn.JS, history.Options{Retention: o.Retention, Reporter: o.Reporter})
	b.url, b.conns, b.stores = o.Remote.String(), []*connect.Conn{conn}, []jetstream.JetStream{conn.JS}
	b.closers = append(b.closers, conn.Close)
	return b, conn, nil
}
