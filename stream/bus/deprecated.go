package bus

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/broker"
	"github.com/oddcam/oddcam/stream/internal/delivery"
	"github.com/oddcam/oddcam/stream/internal/evidence"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/history"
	"github.com/oddcam/oddcam/stream/internal/jet"
	"github.com/oddcam/oddcam/stream/internal/natsconn"
	"github.com/oddcam/oddcam/stream/internal/natsserver"
	"github.com/oddcam/oddcam/stream/internal/retry"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// ErrNoObject means that an object was never stored, or has outlived its retention.
//
// Deprecated: Use [subscribe.ErrNoObject].
var ErrNoObject = subscribe.ErrNoObject

// A Subscription delivers anomaly and status messages in order.
//
// Deprecated: Use [subscribe.Subscription].
type Subscription struct{ *subscribe.Subscription }

// An Event is an anomaly as its latest message gave it.
//
// Deprecated: Use package service's routes.
type Event history.Event

// A Filter picks events. A field that is zero picks all.
//
// Deprecated: Use package service's routes.
type Filter history.Filter

// A Timeline holds the latest events of a stream.
//
// Deprecated: Use package service's routes.
type Timeline struct{ events *history.Timeline }

func (t *Timeline) held() *history.Timeline { return cmp.Or(t.events, new(history.Timeline)) }

// Find returns the event with an ID.
func (t *Timeline) Find(id string) (Event, bool) {
	event, ok := t.held().Find(id)
	return Event(event), ok
}

// Latest returns at most limit events, newest first.
func (t *Timeline) Latest(f Filter, limit int) []Event {
	events := []Event{}
	for _, event := range t.held().Latest(history.Filter(f), limit) {
		events = append(events, Event(event))
	}
	return events
}

// A Client is a connection to NATS that reconnects for ever.
//
// Deprecated: Use [subscribe.Client] to read, and [Publisher] to publish.
type Client struct {
	*subscribe.Client
	conn *natsconn.Conn

	mu        sync.Mutex
	publisher *delivery.Publisher
}

// Connect fails if the server cannot be reached now. Log may be nil.
//
// Deprecated: Use [subscribe.Connect] or [NewPublisher].
func Connect(r Remote, log *slog.Logger) (*Client, error) {
	reader, err := subscribe.Connect(subscribe.Remote(r), log)
	if err != nil {
		return nil, err
	}
	reporter := fault.NewReporter(log)
	conn, err := natsconn.Dial(natsconn.Remote(r), reporter.Logger)
	if err != nil {
		reader.Close()
		return nil, err
	}
	publisher := delivery.NewPublisher(conn, delivery.PublisherOptions{EvidencePause: time.Minute, Reporter: reporter})
	return &Client{Client: reader, conn: conn, publisher: publisher}, nil
}

// Subscribe returns the messages that are sent from now on, while connected.
func (c *Client) Subscribe() (*Subscription, error) { return wrap(c.Client.Subscribe()) }

// Resume returns the stored messages that have not yet been handled under this name, and then the new ones.
func (c *Client) Resume(ctx context.Context, name string) (*Subscription, error) {
	return wrap(c.Client.Resume(ctx, name))
}

func wrap(s *subscribe.Subscription, err error) (*Subscription, error) {
	if err != nil {
		return nil, err
	}
	return &Subscription{s}, nil
}

// Attach stores what is attached to a message, and returns the message with the names of
// all its event's evidence that can be fetched.
func (c *Client) Attach(ctx context.Context, m alert.Message) alert.Message {
	if m.Anomaly == nil {
		return m
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.publisher.Check(ctx); err == nil {
		if named, err := c.publisher.Prepare(ctx, m); err == nil {
			return named
		}
	}
	return evidence.Without(m)
}

// Publish sends a message. For a durable one it waits until JetStream has stored it, or
// until a server without JetStream has received it.
func (c *Client) Publish(ctx context.Context, m alert.Message) error {
	if !m.Durable() {
		return delivery.Broadcast(c.conn, m)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.publisher.Check(ctx); err != nil {
		return err
	}
	if err := c.publisher.FindStream(ctx, m); err != nil {
		return err
	}
	return c.publisher.Publish(ctx, m)
}

// Close ends the connection.
func (c *Client) Close() {
	c.conn.Close()
	c.Client.Close()
}

// An Archive is where a process's messages end up: an [Outbox] or a [Depot].
//
// Deprecated: Use package service.
type Archive interface {
	// Conns returns a connection to each server that subscribers use.
	Conns() []*nats.Conn
	// Connected reports whether a message could be delivered now.
	Connected() bool
	// Unsent returns how many messages wait to be delivered.
	Unsent() int64
	// Timeline returns the stored events.
	Timeline(context.Context) (*Timeline, error)
	// Fetch returns a piece of the events' evidence.
	Fetch(ctx context.Context, name string) ([]byte, error)
}

// archive is the [Archive] of a broker.
type archive struct {
	broker *broker.Broker
	// following ends when the archive closes.
	following context.Context
	stop      context.CancelFunc
	follow    sync.Once
}

func newArchive(b *broker.Broker) *archive {
	a := &archive{broker: b}
	a.following, a.stop = context.WithCancel(context.Background())
	return a
}

func (a *archive) Conns() []*nats.Conn { return a.broker.Conns() }
func (a *archive) Connected() bool     { return a.broker.Reachable() == nil }
func (a *archive) Unsent() int64       { return a.broker.Unsent() }

func (a *archive) Fetch(ctx context.Context, name string) ([]byte, error) {
	return a.broker.Fetch(ctx, name)
}

// Timeline returns the stored events. From the first call on, the timeline follows the stream.
func (a *archive) Timeline(ctx context.Context) (*Timeline, error) {
	a.follow.Do(func() {
		go func() {
			for retry.Sleep(a.following, 200*time.Millisecond) == nil {
				_, _ = a.broker.Timeline(a.following)
			}
		}()
	})
	events, err := a.broker.Timeline(ctx)
	if err != nil {
		return nil, err
	}
	return &Timeline{events}, nil
}

func (a *archive) close() {
	a.stop()
	a.broker.Close()
}

func brokerOptions(r Remote, retention Retention, stored func(alert.Message), log *slog.Logger) broker.Options {
	return broker.Options{Remote: natsconn.Remote(r), Retention: evidence.Retention(retention), Observe: stored, Reporter: fault.NewReporter(log)}
}

// OutboxOptions configure an [Outbox].
//
// Deprecated: Use package service.
type OutboxOptions struct {
	// Dir is where messages are stored. One process may use it at a time.
	Dir string
	// Remote is the server to forward to. If it has no URL, the embedded server
	// listens on Listen instead, and asks for the remote's Token if there is one.
	Remote Remote
	Listen string
	// Hub, if it has a URL, is joined by the embedded server and forwarded to. Remote
	// must then have none, and gives the credentials and the files for TLS.
	Hub Hub
	// Capacity is how many messages are kept, newest first. The default is 100,000.
	Capacity int64
	// Retention bounds the evidence, here and in a bucket that is created on Remote.
	Retention Retention
	// Stored, if not nil, sees each durable message in order, once it is safe.
	Stored func(alert.Message)
	Log    *slog.Logger
}

// An Outbox delivers messages at least once and in order, and never makes their sender wait.
//
// Deprecated: Use package service.
type Outbox struct {
	*archive
	sender *broker.Sender
}

// OpenOutbox starts an outbox, whether or not the remote server can be reached. It ends the
// events that a crash left open.
//
// Deprecated: Use package service.
func OpenOutbox(ctx context.Context, o OutboxOptions) (*Outbox, error) {
	b, err := broker.OpenEmbedded(ctx, broker.EmbeddedOptions{
		Options: brokerOptions(o.Remote, o.Retention, o.Stored, o.Log),
		Dir:     o.Dir, Listen: o.Listen, Hub: natsserver.Hub(o.Hub), Capacity: o.Capacity,
	})
	if err != nil {
		return nil, err
	}
	return &Outbox{newArchive(b), b.NewSender(jet.AnyCamera, nil)}, nil
}

// URL returns where subscribers can connect, without any login.
func (o *Outbox) URL() string { return o.broker.URL() }

// Send queues a message. It is safe for concurrent use, but not after Close.
func (o *Outbox) Send(m alert.Message) { o.sender.Send(m) }

// Close stores what is queued, and gives the remote server a moment to take it.
func (o *Outbox) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), broker.CloseGrace)
	defer cancel()
	o.sender.Close(ctx)
	o.close()
}

// DepotOptions configure a [Depot].
//
// Deprecated: Use package service.
type DepotOptions struct {
	Remote Remote
	// Worker is the name that messages carry.
	Worker string
	// Retention bounds the evidence, if the bucket has yet to be created.
	Retention Retention
	// Stored, if not nil, sees each durable message once JetStream has it. Calls come one at a time.
	Stored func(alert.Message)
	Log    *slog.Logger
}

// A Depot publishes straight to a server's JetStream, through a [Courier] for each camera.
//
// Deprecated: Use package service.
type Depot struct{ *archive }

// OpenDepot returns a depot, whether or not the server can be reached.
//
// Deprecated: Use package service.
func OpenDepot(o DepotOptions) (*Depot, error) {
	b, err := broker.OpenFleet(brokerOptions(o.Remote, o.Retention, o.Stored, o.Log), o.Worker)
	if err != nil {
		return nil, err
	}
	return &Depot{newArchive(b)}, nil
}

// Courier starts a courier. It first ends the events that the camera's last worker left open.
func (d *Depot) Courier(camera string, permit Permit) *Courier {
	return &Courier{d.broker.NewSender(camera, permit)}
}

// Close ends the connection. Close the couriers first.
func (d *Depot) Close() { d.close() }

// A Permit is the right to publish for a camera.
//
// Deprecated: Use package service.
type Permit interface{ delivery.Fence }

// A Courier delivers one camera's messages at least once and in order, while its permit is held.
//
// Deprecated: Use package service.
type Courier struct{ sender *broker.Sender }

// Send queues a message. It never waits, and must not be called after Close.
func (c *Courier) Send(m alert.Message) { c.sender.Send(m) }

// Close waits until what is queued has been delivered, or the permit is gone.
func (c *Courier) Close() { c.sender.Close(context.Background()) }
