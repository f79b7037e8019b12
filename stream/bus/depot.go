package bus

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/wait"
)

// DepotOptions configure a [Depot].
type DepotOptions struct {
	Remote Remote
	// Worker is the name that messages carry.
	Worker string
	// Retention bounds the evidence, if the bucket has yet to be created.
	Retention Retention
	// Stored, if not nil, sees each durable message once JetStream has it. Calls
	// come one at a time.
	Stored func(alert.Message)
	Log    *slog.Logger
}

// A Depot publishes straight to a server's JetStream, through a [Courier] for
// each camera. In a cluster, what it creates has three copies.
type Depot struct {
	options DepotOptions
	client  *Client
	stop    context.CancelFunc

	mu       sync.Mutex
	couriers map[*Courier]bool
	// storing is held while Stored is called, and starting while the timeline is started.
	storing, starting sync.Mutex
	timeline          Timeline
	caughtUp          <-chan struct{}
}

// OpenDepot returns a depot, whether or not the server can be reached.
func OpenDepot(options DepotOptions) (*Depot, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	client, err := connect(options.Remote, options.Log,
		nats.RetryOnFailedConnect(true), nats.PingInterval(pingPeriod), nats.SetCustomDialer(promptDialer{}))
	if err != nil {
		return nil, err
	}
	client.replicated, client.locker.retention = true, options.Retention
	ctx, stop := context.WithCancel(context.Background())
	d := &Depot{options: options, client: client, stop: stop, couriers: map[*Courier]bool{}}
	// Three copies can be placed only while three servers are up, so do not wait for an alert.
	go func() { _ = wait.Until(ctx, time.Second, func() error { return d.prepare(ctx) }) }()
	return d, nil
}

func (d *Depot) prepare(ctx context.Context) error {
	stream, err := d.client.findStream(ctx)
	if err != nil {
		return err
	}
	if info := stream.CachedInfo(); info.Config.Replicas == 1 && info.Cluster != nil && info.Cluster.Name != "" {
		d.options.Log.Warn("the alerts' stream has one copy, so it will not outlast its server", "stream", info.Config.Name)
	}
	_, err = d.client.findBucket(ctx)
	return err
}

// Conns implements [Archive]. There is one.
func (d *Depot) Conns() []*nats.Conn { return []*nats.Conn{d.client.conn} }

// Connected implements [Archive].
func (d *Depot) Connected() bool { return d.client.reachable() == nil }

// Unsent implements [Archive].
func (d *Depot) Unsent() (unsent int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range d.couriers {
		unsent += c.tray.waiting.Load()
	}
	return unsent
}

// Timeline returns the events of every worker. The stream is followed only from
// the first call, since most workers are never asked.
func (d *Depot) Timeline(ctx context.Context) (*Timeline, error) {
	ctx, cancel := context.WithTimeout(ctx, objectTimeout)
	defer cancel()
	if err := d.startTimeline(ctx); err != nil {
		return nil, fmt.Errorf("the events cannot be read: %w", err)
	}
	select {
	case <-d.caughtUp:
		return &d.timeline, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the events are still being read: %w", ctx.Err())
	}
}

func (d *Depot) startTimeline(ctx context.Context) error {
	d.starting.Lock()
	defer d.starting.Unlock()
	if d.caughtUp != nil {
		return nil
	}
	stream, err := d.client.findStream(ctx)
	if err != nil {
		return err
	}
	caughtUp, err := d.timeline.follow(ctx, stream)
	if err == nil {
		d.caughtUp = caughtUp
	}
	return err
}

// Fetch implements [Archive].
func (d *Depot) Fetch(ctx context.Context, name string) ([]byte, error) {
	return d.client.Fetch(ctx, EvidenceBucket, name)
}

// Close ends the connection. Close the couriers first.
func (d *Depot) Close() {
	d.stop()
	d.client.Close()
}
