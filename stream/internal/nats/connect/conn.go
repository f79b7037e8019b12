// Package connect has what every user of NATS needs: connections that say why they cannot be used, streams
// and buckets, and durable reading. It changes the settings of nothing that exists.
package connect

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// RequestTimeout bounds one exchange with a server.
const RequestTimeout = 3 * time.Second

// maxDenials bounds the refused subjects that a connection remembers.
const maxDenials = 1000

var errHubUnlinked = errors.New("the link to the hub is down")

// A Conn is a connection that reconnects for ever.
type Conn struct {
	*nats.Conn
	JS jetstream.JetStream

	log *slog.Logger
	// linked is nil unless JS is a hub's, beyond a leaf node's link.
	linked func() bool

	mu sync.Mutex
	// denials has the server's refusals since the last reconnect, by subject.
	denials map[string]error
}

// Dial connects to a server. It fails if the server cannot be reached now, unless the
// options include [nats.RetryOnFailedConnect].
func Dial(r Remote, log *slog.Logger, extra ...nats.Option) (*Conn, error) {
	c := &Conn{log: log, denials: map[string]error{}}
	options := append(r.options(),
		nats.Name("oddcam"), nats.MaxReconnects(-1), nats.ReconnectWait(time.Second/2), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5*time.Second), nats.FlusherTimeout(RequestTimeout),
		// A message buffered while offline could be sent after its successors.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { c.forgetDenials() }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.noteError(err) }),
	)
	var err error
	c.Conn, err = nats.Connect(r.URL, append(options, extra...)...)
	if errors.As(err, new(*url.Error)) {
		err = errors.New("not a valid URL") // the parser's error would quote the password
	}
	if err != nil {
		return nil, fmt.Errorf("NATS at %s: %w", r, err)
	}
	c.JS, err = jetstream.New(c.Conn)
	return c, err
}

// UseHub points JS at the JetStream domain of a hub, which is in reach while linked
// returns true. Call it before the connection is used.
func (c *Conn) UseHub(domain string, linked func() bool) (err error) {
	c.linked = linked
	c.JS, err = jetstream.NewWithDomain(c.Conn, domain)
	return err
}

// Reachable returns why nothing can be sent now, or nil.
func (c *Conn) Reachable() error {
	switch {
	case !c.IsConnected():
		return fmt.Errorf("NATS is not connected: %w", cmp.Or(c.LastError(), nats.ErrDisconnected))
	case c.linked != nil && !c.linked():
		return errHubUnlinked
	}
	return nil
}

// Denied returns the server's refusal of a subject that starts with prefix, or nil. A
// server reports a refusal apart from the request, which only times out.
func (c *Conn) Denied(prefix string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for subject, err := range c.denials {
		if strings.HasPrefix(subject, prefix) {
			return err
		}
	}
	return nil
}

var quotedSubject = regexp.MustCompile(`"[^"]+"`)

// DeniedSubject returns the subject that an error of the server's refuses, or "".
func DeniedSubject(err error) string {
	if !errors.Is(err, nats.ErrPermissionViolation) {
		return ""
	}
	return strings.Trim(quotedSubject.FindString(err.Error()), `"`)
}

// noteError logs an error of the server's. A refusal is logged once for each subject.
func (c *Conn) noteError(err error) {
	if subject := DeniedSubject(err); subject != "" {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.denials[subject] != nil || len(c.denials) == maxDenials {
			return
		}
		c.denials[subject] = err
	}
	c.log.Warn("NATS", "error", err)
}

func (c *Conn) forgetDenials() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.denials)
}
