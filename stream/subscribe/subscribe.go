// Package subscribe reads oddcam's alerts and their evidence from NATS. It needs neither
// cgo nor the NATS server's code.
package subscribe

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"

	"github.com/nats-io/nats.go"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// DefaultURL is where `oddcam run` serves subscribers, unless it is told otherwise.
const DefaultURL = "nats://127.0.0.1:4222"

// A Remote says how to reach a NATS server.
type Remote struct {
	// URL may list several servers, with commas, and may hold a login.
	URL string
	// Credentials is the path of a .creds file.
	Credentials string
	Token       string
	// CA, Cert and Key are paths of PEM files: the authority to trust, and our own pair.
	CA, Cert, Key string
}

// String returns the servers' schemes, hosts and ports, and nothing that may be a secret.
func (r Remote) String() string { return connect.Remote(r).String() }

// ErrNoObject means that evidence was never stored, or has outlived its retention.
var ErrNoObject = history.ErrNoObject

// A Client is a connection to NATS that reconnects for ever. It is safe for concurrent use.
type Client struct {
	conn *connect.Conn
	log  *slog.Logger
}

// Connect fails if the server cannot be reached now. Log may be nil.
func Connect(r Remote, log *slog.Logger) (*Client, error) {
	log = cmp.Or(log, slog.New(slog.DiscardHandler))
	conn, err := connect.Dial(connect.Remote(r), log)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, log: log}, nil
}

// Close ends the connection.
func (c *Client) Close() { c.conn.Close() }

// Fetch returns an object that a message has named in its [alert.Evidence].
func (c *Client) Fetch(ctx context.Context, bucket, name string) ([]byte, error) {
	return history.Fetch(ctx, c.conn.JS, bucket, name)
}

// A Subscription delivers anomaly and status messages in order. A message may come more
// than once, with the same ID.
type Subscription struct {
	log *slog.Logger
	// next waits for a message.
	next func(context.Context) (received, error)
}

type received struct {
	subject string
	data    []byte
	// acknowledge is called once the message has been handled.
	acknowledge func() error
}

// Subscribe returns the messages that are sent from now on, while connected.
func (c *Client) Subscribe() (*Subscription, error) {
	incoming := make(chan *nats.Msg, 4096) // the connection logs an overflow
	for _, subject := range connect.Subjects(connect.AnyCamera) {
		if _, err := c.conn.ChanSubscribe(subject, incoming); err != nil {
			return nil, err
		}
	}
	next := func(ctx context.Context) (received, error) {
		select {
		case msg := <-incoming:
			return received{msg.Subject, msg.Data, func() error { return nil }}, nil
		case <-ctx.Done():
			return received{}, ctx.Err()
		}
	}
	return &Subscription{c.log, next}, c.conn.Flush()
}

// Each calls handle for every message, until ctx ends or handle fails.
func (s *Subscription) Each(ctx context.Context, handle func(alert.Message) error) error {
	for {
		r, err := s.next(ctx)
		if err != nil {
			return err
		}
		var m alert.Message
		if err := json.Unmarshal(r.data, &m); err != nil {
			s.log.Warn("not a message of oddcam's", "subject", r.subject, "error", err)
		} else if m.Durable() {
			if err := handle(m); err != nil {
				return err
			}
		}
		if err := r.acknowledge(); err != nil {
			s.log.Warn("a message may come again", "error", err)
		}
	}
}
