package bus

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
)

const (
	// defaultCapacity is how many messages a stream keeps: about 70 MB.
	defaultCapacity = 100_000
	// queueMessages bounds those that wait in memory to be stored, and
	// queueBytes what is attached to them.
	queueMessages, queueBytes = 4096, 32 << 20
)

// OutboxOptions configure an [Outbox].
type OutboxOptions struct {
	// Dir is where messages are stored. One process may use it at a time.
	Dir string
	// Remote is the server to forward to. If it has no URL, the embedded server
	// listens on Listen instead, and asks for the remote's Token if there is one.
	Remote Remote
	Listen string
	// Capacity is how many messages are kept, newest first. The default is 100,000.
	Capacity int64
	// Retention bounds the evidence, here and in a bucket that is created on Remote.
	Retention Retention
	// Stored, if not nil, sees each durable message in order, once it is safe.
	Stored func(alert.Message)
	Log    *slog.Logger
}

// An Outbox delivers messages at least once and in order, and never makes their
// sender wait.
type Outbox struct {
	options OutboxOptions
	server  *server.Server
	// local is connected to the embedded server, and audience to the server that
	// subscribers use. They may be the same.
	local, audience *Client
	stream          jetstream.Stream
	forwarder       *forwarder
	timeline        Timeline

	queue, blocks     chan alert.Message
	refused, attached atomic.Int64
	workers           sync.WaitGroup
	storeTrouble      trouble
}

// OpenOutbox starts an outbox, whether or not the remote server can be reached.
// It ends the events that a crash left open.
func OpenOutbox(ctx context.Context, options OutboxOptions) (*Outbox, error) {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	options.Capacity = cmp.Or(options.Capacity, defaultCapacity)
	o := &Outbox{
		options: options, queue: make(chan alert.Message, queueMessages), blocks: make(chan alert.Message, 64),
		storeTrouble: trouble{log: options.Log, began: "alerts cannot be stored, and are sent live only", ended: "alerts are stored again"},
	}
	if err := o.open(ctx); err != nil {
		o.release()
		return nil, err
	}
	o.workers.Go(o.storeQueued)
	o.workers.Go(func() {
		for m := range o.blocks {
			_ = o.audience.Publish(context.Background(), m) // they are of no use later
		}
	})
	return o, nil
}

func (o *Outbox) open(ctx context.Context) (err error) {
	remote, log := o.options.Remote, o.options.Log
	var address, token string
	if remote.URL == "" {
		address, token = cmp.Or(o.options.Listen, DefaultAddress), remote.Token
	}
	if o.server, err = startServer(o.options.Dir, address, token, o.options.Retention.bucket().MaxBytes, log); err != nil {
		return fmt.Errorf("embedded NATS server: %w", err)
	}
	if o.local, err = connect(Remote{Token: token}, log, nats.InProcessServer(o.server)); err != nil {
		return err
	}
	o.audience, o.local.locker.patience = o.local, requestTimeout
	if remote.URL != "" {
		if o.audience, err = connect(remote, log, nats.RetryOnFailedConnect(true)); err != nil {
			return err
		}
	}
	o.local.locker.retention, o.audience.locker.retention = o.options.Retention, o.options.Retention
	if err := o.openStore(ctx); err != nil {
		o.stream = nil
		o.storeTrouble.report(err)
	}
	return ctx.Err()
}

func (o *Outbox) openStore(ctx context.Context) (err error) {
	if o.stream, err = o.local.js.CreateOrUpdateStream(ctx, streamConfig(o.options.Capacity)); err != nil {
		return err
	}
	if o.audience != o.local {
		if o.forwarder, err = startForwarder(ctx, o.stream, o.local, o.audience, o.options.Log); err != nil {
			return err
		}
	}
	o.local.locker.trouble.report(o.local.applyRetention(ctx))
	if err := o.timeline.follow(ctx, o.stream); err != nil {
		return err
	}
	open, err := openEvents(ctx, o.stream)
	for _, anomaly := range open {
		anomaly.Interrupted = true
		o.store(anomaly.End(time.Now()))
	}
	return err
}

// URL returns where subscribers can connect, without any login.
func (o *Outbox) URL() string {
	if o.audience == o.local {
		return o.server.ClientURL()
	}
	return o.options.Remote.String()
}

// Conn returns the connection to the server that subscribers use.
func (o *Outbox) Conn() *nats.Conn { return o.audience.conn }

// Timeline returns the events that the outbox has stored.
func (o *Outbox) Timeline() *Timeline { return &o.timeline }

// Fetch returns evidence that the outbox has stored.
func (o *Outbox) Fetch(ctx context.Context, name string) ([]byte, error) {
	return o.local.Fetch(ctx, EvidenceBucket, name)
}

// Unsent returns how many messages wait, in memory or on disk.
func (o *Outbox) Unsent() int64 {
	unsent := int64(len(o.queue))
	if o.forwarder != nil {
		unsent += max(0, o.forwarder.waiting())
	}
	return unsent
}

// Send queues a message. It is safe for concurrent use, but not after Close.
func (o *Outbox) Send(m alert.Message) {
	queue := o.queue
	if !m.Durable() {
		queue = o.blocks
	}
	if size := m.Attached.Size(); o.attached.Add(size) > queueBytes {
		o.attached.Add(-size)
		m.Attached = alert.Attachments{}
	}
	select {
	case queue <- m:
	default:
		o.attached.Add(-m.Attached.Size())
		if m.Durable() && o.refused.Add(1)%queueMessages == 1 {
			o.options.Log.Error("overflow: alerts come faster than they can be stored", "lost", o.refused.Load())
		}
	}
}

// Close stores what is queued, and gives the remote server a moment to take it.
// What it does not take is sent by the next outbox in the same folder.
func (o *Outbox) Close() {
	close(o.queue)
	close(o.blocks)
	o.workers.Wait()
	o.release()
}

func (o *Outbox) release() {
	if o.forwarder != nil {
		o.forwarder.stop()
	}
	for _, c := range []*Client{o.audience, o.local} {
		if c != nil {
			c.Close()
		}
	}
	if o.server != nil {
		o.server.Shutdown()
		o.server.WaitForShutdown()
	}
}
