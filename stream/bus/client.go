package bus

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
)

// A Client is a connection to NATS that reconnects for ever.
type Client struct {
	conn *nats.Conn
	js   jetstream.JetStream
	log  *slog.Logger
	// linked is nil unless JetStream is a hub's, beyond a leaf node's link.
	linked func() bool
	// replicated says that what it creates must outlast the loss of a server.
	replicated bool

	// storage is how the server keeps messages, once that is known.
	storage atomic.Int32
	warning sync.Once
	locker  locker
}

var errNoUplink = errors.New("the link to the hub is down")

// Connect fails if the server cannot be reached now. Log may be nil.
func Connect(r Remote, log *slog.Logger) (*Client, error) {
	return connect(r, cmp.Or(log, slog.New(slog.DiscardHandler)))
}

func connect(r Remote, log *slog.Logger, extra ...nats.Option) (*Client, error) {
	c := &Client{log: log, locker: newLocker(log, objectTimeout, time.Minute)}
	options := append(r.options(),
		nats.Name("oddcam"), nats.MaxReconnects(-1), nats.ReconnectWait(time.Second/2), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5*time.Second), nats.FlusherTimeout(requestTimeout),
		// A message buffered while offline could be sent after its successors.
		nats.ReconnectBufSize(-1),
		nats.ReconnectHandler(func(*nats.Conn) { c.storage.Store(unknownStorage) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS", "error", err) }),
	)
	var err error
	if c.conn, err = nats.Connect(r.URL, append(options, extra...)...); err != nil {
		if errors.As(err, new(*url.Error)) {
			err = errors.New("not a valid URL") // the parser's error would quote the password
		}
		return nil, fmt.Errorf("NATS at %s: %w", r, err)
	}
	c.js, err = jetstream.New(c.conn)
	return c, err
}

// Conn returns the connection, which stays the client's to close.
func (c *Client) Conn() *nats.Conn { return c.conn }

// Close ends the connection.
func (c *Client) Close() { c.conn.Close() }

// Publish sends a message. For a durable one it waits until JetStream has stored
// it, or until a server without JetStream has received it.
func (c *Client) Publish(ctx context.Context, m alert.Message) error {
	msg, err := encode(m)
	if err != nil {
		return err
	}
	if !m.Durable() {
		return c.conn.PublishMsg(msg)
	}
	return c.deliver(ctx, msg)
}

func encode(m alert.Message) (*nats.Msg, error) {
	data, err := json.Marshal(m)
	header := nats.Header{"Content-Type": {alert.ContentType}, jetstream.MsgIDHeader: {m.ID}}
	return &nats.Msg{Subject: m.Subject(), Header: header, Data: data}, err
}

func (c *Client) reachable() error {
	switch {
	case !c.conn.IsConnected():
		return cmp.Or(c.conn.LastError(), nats.ErrDisconnected)
	case c.linked != nil && !c.linked():
		return errNoUplink
	}
	return nil
}

func (c *Client) deliver(ctx context.Context, msg *nats.Msg) error {
	if err := c.ready(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if c.storage.Load() == noStorage {
		return cmp.Or(c.conn.PublishMsg(msg), c.conn.FlushWithContext(ctx))
	}
	_, err := c.js.PublishMsg(ctx, msg)
	if err != nil {
		c.storage.Store(unknownStorage) // the stream may have been deleted
	}
	return err
}
