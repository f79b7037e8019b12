package broker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/delivery"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
	"github.com/oddcam/oddcam/stream/internal/nats/natsserver"
	"github.com/oddcam/oddcam/stream/internal/nats/spool"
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
	// Dir is the spool's folder. One process may use it at a time.
	Dir string
	// Listen is the embedded server's address, if Remote has no URL. The server then asks
	// for Remote's token, if there is one.
	Listen string
	// Hidden keeps it from listening at all.
	Hidden bool
	// PageToken stands in for a token that Remote does not have, but leaves messages open to listeners.
	PageToken string
	// Hub, if it has a URL, is joined and published to, with Remote's credentials and TLS files.
	Hub natsserver.Hub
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
	serverOptions := natsserver.Options{
		Dir: o.Dir, Hub: o.Hub, HubLogin: o.Remote, Log: o.Reporter.Logger,
		// The server's default is a share of the free disk, which may be nothing.
		MaxStore: 1<<30 + 2*evidence.AllBytes(o.Retention),
	}
	if o.Remote.URL == "" && !o.Hidden {
		serverOptions.Address = cmp.Or(o.Listen, DefaultAddress)
		serverOptions.Token, serverOptions.Listeners = cmp.Or(o.Remote.Token, o.PageToken), o.Remote.Token == ""
	}
	server, err := natsserver.Start(serverOptions)
	// Any other server there is likely the one that subscribers use, so that stays an error.
	if err != nil && serverOptions.Address == DefaultAddress && natsserver.IsAt(DefaultAddress) {
		o.Reporter.Warn("another oddcam has the usual address for NATS, so this one gets another", "taken", DefaultAddress)
		serverOptions.Address = "127.0.0.1:0"
		server, err = natsserver.Start(serverOptions)
	}
	if err != nil {
		return fmt.Errorf("embedded NATS server: %w", err)
	}
	b.closers = append(b.closers, server.Close)
	local, err := server.Connect()
	if err != nil {
		return err
	}
	b.closers = append(b.closers, local.Close)
	b.History, b.stores = history.New(local.JS), []jetstream.JetStream{local.JS}
	b.Retention = o.Retention

	b.url = o.Remote.String()
	var remote *natsconn.Conn
	if o.Remote.URL != "" {
		remote, err = natsconn.Dial(o.Remote, o.Reporter.Logger, nats.RetryOnFailedConnect(true))
	} else {
		b.url, b.conns = server.URL(), []*natsconn.Conn{local}
		if o.Hub.URL != "" {
			remote, err = server.ConnectToHub()
		}
	}
	if err != nil {
		return err
	}
	if remote != nil {
		b.conns, b.stores = append(b.conns, remote), append(b.stores, remote.JS)
		b.closers = append(b.closers, remote.Close)
		b.forwardedTo = evidence.BucketOf(o.Hub.User())
	}

	disk := spool.Open(ctx, spool.Options{
		Dir: o.Dir, Conn: local, StartStore: server.RestartJetStream, Forwarded: remote != nil,
		Capacity: o.Capacity, Retention: o.Retention, Unstored: o.Unstored, Reporter: o.Reporter,
	})
	b.suspect = disk.Suspect
	b.closers = append(b.closers, disk.Close)
	b.plug = func(steps *delivery.Options, camera string) func() {
		steps.Limits = delivery.Limits{Messages: 4096, EvidenceBytes: 256 << 20}
		steps.Spool = disk
		steps.Recover = func(ctx context.Context) ([]alert.Message, error) {
			// A store that cannot be read must not hold up new alerts.
			ends, err := history.MissingEnds(ctx, local.JS, camera)
			if err != nil {
				o.Reporter.Warn("events that a crash left open stay open until the next start", "error", err)
			}
			return ends, nil
		}
		if remote == nil {
			return func() {}
		}
		publisher := delivery.NewPublisher(remote, delivery.PublisherOptions{
			Bucket: evidence.BucketOf(o.Hub.User()), Retention: o.Retention,
			NeedsJetStream: o.Hub.URL != "", Spooled: true, EvidencePause: time.Minute, Reporter: o.Reporter,
		})
		steps.Destination = publisher
		return publisher.Close
	}
	return nil
}
