package bus

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/jet"
)

// A Remote says how to reach a NATS server.
type Remote struct {
	// URL may list several servers, with commas, and may hold a login.
	URL string
	// Credentials is the path of a .creds file.
	Credentials string
	Token       string
	// These are paths of PEM files: the authority to trust, and our own pair.
	CA, Cert, Key string
}

var loginPattern = regexp.MustCompile(`(?s)^([a-z]+://)?.*@`)

// String returns the URL without any login.
func (r Remote) String() string { return loginPattern.ReplaceAllString(r.URL, "$1") }

func (r Remote) options() []nats.Option {
	var options []nats.Option
	if r.Credentials != "" {
		options = append(options, nats.UserCredentials(r.Credentials))
	}
	if r.Token != "" {
		options = append(options, nats.Token(r.Token))
	}
	if r.CA != "" {
		options = append(options, nats.RootCAs(r.CA))
	}
	if r.Cert != "" || r.Key != "" {
		options = append(options, nats.ClientCert(r.Cert, r.Key))
	}
	return options
}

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

const (
	unknownStorage = iota
	inStream
	noStorage
)

var errNoUplink = errors.New("the link to the hub is down")

// Connect fails if the server cannot be reached now.
func Connect(r Remote, log *slog.Logger) (*Client, error) { return connect(r, log) }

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

// ready returns nil if there is no sign of an outage.
func (c *Client) ready(ctx context.Context) error {
	if c.storage.Load() != unknownStorage && c.reachable() == nil {
		return nil
	}
	return c.findStorage(ctx)
}

// findStorage learns how the server keeps messages. An error means an outage.
func (c *Client) findStorage(ctx context.Context) error {
	c.storage.Store(unknownStorage)
	if err := c.reachable(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch _, err := c.findStream(ctx); {
	case err == nil:
		c.storage.Store(inStream)
	case lacksJetStream(err) && c.linked != nil:
		return fmt.Errorf("the hub has no JetStream in the domain %q: %w", c.js.Options().Domain, err)
	case lacksJetStream(err):
		c.storage.Store(noStorage)
		c.warning.Do(func() {
			c.log.Warn("the NATS server has no JetStream: an alert reaches only those subscribed when it is sent, and may repeat")
		})
	default:
		return err
	}
	return nil
}

// findStream returns the stream that takes oddcam's subjects, and creates one if
// there is none. It changes no stream that exists.
func (c *Client) findStream(ctx context.Context) (jetstream.Stream, error) {
	name, err := c.js.StreamNameBySubject(ctx, durableSubjects[0])
	if err == nil {
		return c.js.Stream(ctx, name)
	} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, err
	}
	return create(c, func(replicas int) (jetstream.Stream, error) {
		config := streamConfig(defaultCapacity)
		config.Replicas = replicas
		return c.js.CreateStream(ctx, config)
	})
}

func create[T any](c *Client, with func(replicas int) (T, error)) (T, error) {
	if c.replicated {
		return jet.Replicated(with)
	}
	return with(1)
}

func streamConfig(capacity int64) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: StreamName, Description: "oddcam anomalies and camera states", Subjects: durableSubjects,
		MaxMsgs: capacity, Duplicates: time.Hour,
	}
}

func lacksJetStream(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) ||
		errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}
