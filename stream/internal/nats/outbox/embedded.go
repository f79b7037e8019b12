package outbox

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

const (
	// DefaultAddress is where the embedded server listens.
	DefaultAddress = "127.0.0.1:4222"
	// CloseGrace is how long a backlog that is safe on disk may delay shutdown.
	CloseGrace = 3 * time.Second
)

// EmbeddedOptions configure a broker with a spool.
type EmbeddedOptions struct {
	Options
	// State is the folder of which the spool has a part. One process may use it at a time.
	State string
	// Listen is the embedded server's address, if Remote has no URL. The server then asks
	// for Remote's token, if there is one.
	Listen string
	// Hidden keeps it from listening at all.
	Hidden bool
	// PageToken stands in for a token that Remote does not have, but leaves messages open to listeners.
	PageToken string
	// Hub, if it has a URL, is joined and published to, with Remote's credentials and TLS files.
	Hub Hub
	// Dialer, if not nil, is how Remote is reached.
	Dialer nats.CustomDialer
	// Capacity is how many messages the spool keeps, or 0 for the default.
	Capacity int64
}

// OpenEmbedded starts a broker that spools to an embedded server. That server either has
// the subscribers itself, or its messages go on to Remote or Hub, which may be out of reach.
func OpenEmbedded(ctx context.Context, o EmbeddedOptions) (*Broker, error) {
	b := newBroker(o.Options)
	err := b.embed(ctx, o)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Broker) embed(ctx context.Context, o EmbeddedOptions) error {
	server, err := o.startServer()
	if err != nil {
		return fmt.Errorf("embedded NATS server: %w", err)
	}
	b.closers = append(b.closers, server.Close)
	local, err := server.Connect()
	if err != nil {
		return err
	}
	b.closers = append(b.closers, local.Close)
	b.History = history.New(local.JS, history.Options{Retention: o.Retention, IsOwn: true, Reporter: o.Reporter})
	b.url, b.stores = o.Remote.String(), []jetstream.JetStream{local.JS}

	var remote *connect.Conn
	if o.Remote.URL != "" {
		remote, err = connect.Dial(o.Remote, o.Reporter.Logger, nats.RetryOnFailedConnect(true),
			nats.SetCustomDialer(o.Dialer))
	} else {
		b.url, b.conns = server.URL(), []*connect.Conn{local}
		if o.Hub.URL != "" {
			remote, err = server.ConnectToHub()
		}
	}
	if err != nil {
		return err
	}
	bucket := history.BucketOf(o.Hub.User())
	if remote != nil {
		b.conns, b.stores = append(b.conns, remote), append(b.stores, remote.JS)
		b.closers, b.Forwarded = append(b.closers, remote.Close), forwarded{remote, b, bucket}
	}

	spool := openDisk(ctx, o, server, local, b.History)
	b.closers = append(b.closers, spool.Close)
	b.plug = func(steps *senderOptions, camera string) *publisher {
		steps.Limits, steps.Spool = limits{Messages: 4096, EvidenceBytes: 256 << 20}, spool
		steps.Recover = func(ctx context.Context) ([]alert.Message, error) {
			// A store that cannot be read must not hold up new alerts.
			ends, err := b.MissingEnds(ctx, camera)
			if err != nil {
				o.Reporter.Warn("events that a crash left open stay open until the next start", "error", err)
			}
			return ends, nil
		}
		if remote == nil {
			return nil
		}
		return newPublisher(remote, publisherOptions{
			Bucket: bucket, Retention: o.Retention, NeedsJetStream: o.Hub.URL != "", Spooled: true,
			EvidencePause: time.Minute, Reporter: o.Reporter,
		})
	}
	return nil
}

func (o EmbeddedOptions) dir() string { return filepath.Join(o.State, "outbox") }

func (o EmbeddedOptions) startServer() (*embedded, error) {
	options := serverOptions{
		Dir: o.dir(), Hub: o.Hub, HubLogin: o.Remote, Log: o.Reporter.Logger,
		// The server's default is a share of the free disk, which may be nothing.
		MaxStore: 1<<30 + 2*o.Retention.AllBytes(),
	}
	if o.Remote.URL == "" && !o.Hidden {
		options.Address = cmp.Or(o.Listen, DefaultAddress)
		options.Token, options.Listeners = cmp.Or(o.Remote.Token, o.PageToken), o.Remote.Token == ""
	}
	server, err := startServer(options)
	// Any other server there is likely the one that subscribers use, so that stays an error.
	if err != nil && options.Address == DefaultAddress && isAt(DefaultAddress) {
		o.Reporter.Warn("another oddcam has the usual address for NATS, so this one gets another", "taken", DefaultAddress)
		options.Address = "127.0.0.1:0"
		return startServer(options)
	}
	return server, err
}

// forwarded implements [history.Forwarded].
type forwarded struct {
	*connect.Conn
	broker *Broker
	bucket string
}

func (f forwarded) Erase(ctx context.Context, camera, eventID string) error {
	for _, s := range f.broker.senders.Range {
		s.(*Sender).awaitAttempt()
	}
	err := history.Erase(ctx, f.JS, f.bucket, camera, eventID)
	isHub := f.JS.Options().Domain != ""
	if (connect.IsUnanswered(err) && !isHub) || f.Denied("$JS.") != nil { // then it has no evidence
		return nil
	}
	return err
}
