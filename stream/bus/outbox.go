package bus

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/trouble"
)

// defaultCapacity is how many messages a stream keeps: about 70 MB.
const defaultCapacity = 100_000

// OutboxOptions configure an [Outbox].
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

// An Outbox delivers messages at least once and in order, and never makes their
// sender wait.
type Outbox struct {
	options OutboxOptions
	server  *server.Server
	// local is connected to the embedded server, and audience to the server that
	// messages are meant for. They may be the same.
	local, audience *Client
	stream          jetstream.Stream
	forwarder       *forwarder
	timeline        Timeline

	tray         *tray
	storeTrouble trouble.Log
}

// OpenOutbox starts an outbox, whether or not the remote server can be reached.
// It ends the events that a crash left open.
func OpenOutbox(ctx context.Context, options OutboxOptions) (*Outbox, error) {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	options.Capacity = cmp.Or(options.Capacity, defaultCapacity)
	o := &Outbox{
		options: options, tray: newTray(4096, 32<<20, options.Log),
		storeTrouble: trouble.New(options.Log, "alerts cannot be stored, and are sent live only", "alerts are stored again"),
	}
	if err := o.open(ctx); err != nil {
		o.release()
		return nil, err
	}
	o.tray.empty(o.store, func(m alert.Message) {
		for _, c := range o.audiences() {
			_ = c.Publish(context.Background(), m)
		}
	})
	return o, nil
}

func (o *Outbox) open(ctx context.Context) error {
	remote, log := o.options.Remote, o.options.Log
	var address, token string
	if remote.URL == "" {
		address, token = cmp.Or(o.options.Listen, DefaultAddress), remote.Token
	}
	link, err := newUplink(o.options.Hub, remote)
	if err != nil {
		return err
	}
	if o.server, err = startServer(o.options, address, token, link); err != nil {
		return fmt.Errorf("embedded NATS server: %w", err)
	}
	if o.local, err = connect(Remote{Token: token}, log, nats.InProcessServer(o.server)); err != nil {
		return err
	}
	o.audience, o.local.locker.patience = o.local, requestTimeout
	if remote.URL != "" {
		o.audience, err = connect(remote, log, nats.RetryOnFailedConnect(true))
	} else if link != nil {
		o.audience, err = link.connect(log)
	}
	if err != nil {
		return err
	}
	o.local.locker.retention, o.audience.locker.retention = o.options.Retention, o.options.Retention
	if err := o.openStore(ctx); err != nil {
		o.stream = nil
		o.storeTrouble.Report(err)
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
	o.local.locker.trouble.Report(o.local.applyRetention(ctx))
	if _, err := o.timeline.follow(ctx, o.stream); err != nil {
		return err
	}
	ends, err := missingEnds(ctx, o.stream, "*")
	for _, end := range ends {
		o.store(end)
	}
	return err
}

// URL returns where subscribers can connect, without any login.
func (o *Outbox) URL() string {
	if o.options.Remote.URL == "" {
		return o.server.ClientURL()
	}
	return o.options.Remote.String()
}

// audiences are the clients of the servers that subscribers use.
func (o *Outbox) audiences() []*Client {
	if o.audience.linked != nil {
		return []*Client{o.local, o.audience}
	}
	return []*Client{o.audience}
}

// Conns implements [Archive].
func (o *Outbox) Conns() (conns []*nats.Conn) {
	for _, c := range o.audiences() {
		conns = append(conns, c.conn)
	}
	return conns
}

// Connected implements [Archive].
func (o *Outbox) Connected() bool { return o.audience.reachable() == nil }

// Timeline implements [Archive].
func (o *Outbox) Timeline(context.Context) (*Timeline, error) { return &o.timeline, nil }

// Fetch implements [Archive].
func (o *Outbox) Fetch(ctx context.Context, name string) ([]byte, error) {
	return o.local.Fetch(ctx, EvidenceBucket, name)
}

// Unsent returns how many messages wait, in memory or on disk.
func (o *Outbox) Unsent() int64 {
	unsent := o.tray.waiting.Load()
	if o.forwarder != nil {
		unsent += max(0, o.forwarder.waiting())
	}
	return unsent
}

// Send queues a message. It is safe for concurrent use, but not after Close.
func (o *Outbox) Send(m alert.Message) { o.tray.put(m) }

// Close stores what is queued, and gives the remote server a moment to take it.
// What it does not take is sent by the next outbox in the same folder.
func (o *Outbox) Close() {
	o.tray.close()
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
