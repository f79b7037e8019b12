package bus

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/trouble"
	"github.com/oddcam/oddcam/stream/internal/wait"
)

// closeGrace is how long a backlog may delay shutdown.
const closeGrace = 3 * time.Second

// A forwarder copies the embedded stream to the remote server, one message at a
// time. A durable consumer remembers how far it has come.
type forwarder struct {
	local, remote *Client
	log           *slog.Logger
	cancel        context.CancelFunc
	done          chan struct{}
	// These are sequence numbers in the embedded stream.
	sent, newest     atomic.Uint64
	outage, overflow trouble.Log
}

func startForwarder(ctx context.Context, stream jetstream.Stream, local, remote *Client, log *slog.Logger) (*forwarder, error) {
	consumer, err := stream.CreateOrUpdateConsumer(ctx, inOrder("forwarder"))
	if err != nil {
		return nil, err
	}
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	f := &forwarder{
		local: local, remote: remote, log: log, cancel: cancel, done: make(chan struct{}),
		outage:   trouble.New(log, "NATS is not taking alerts: they wait on disk", "NATS is taking alerts again"),
		overflow: trouble.New(log, "overflow: the oldest waiting alerts are being lost", "the overflow is over"),
	}
	f.sent.Store(consumer.CachedInfo().AckFloor.Stream)
	f.newest.Store(stream.CachedInfo().State.LastSeq)
	go func() {
		defer close(f.done)
		f.run(running, consumer)
	}()
	return f, nil
}

func (f *forwarder) run(ctx context.Context, consumer jetstream.Consumer) {
	for {
		msg, err := fetch(ctx, consumer)
		if err != nil || f.deliver(ctx, &nats.Msg{Subject: msg.Subject(), Header: msg.Headers(), Data: msg.Data()}) != nil {
			return
		}
		_ = confirm(ctx, msg) // if not, it is sent again under the same ID
		if about, err := msg.Metadata(); err == nil {
			sequence := about.Sequence.Stream
			if previous := f.sent.Swap(sequence); sequence > previous+1 {
				f.log.Error("alerts were lost to an overflow", "at_least", sequence-previous-1)
			}
		}
	}
}

// deliver tries until it succeeds, or ctx ends.
func (f *forwarder) deliver(ctx context.Context, msg *nats.Msg) error {
	return wait.Until(ctx, retryPeriod, func() error {
		ready, err := f.withEvidence(ctx, msg)
		if err == nil {
			err = f.remote.deliver(ctx, ready)
		}
		if ctx.Err() == nil {
			f.outage.Report(err)
		}
		return err
	})
}

// withEvidence copies a message's evidence to the remote server. It waits out an
// outage, but what the server refuses is left out of the message.
func (f *forwarder) withEvidence(ctx context.Context, msg *nats.Msg) (*nats.Msg, error) {
	var m alert.Message
	if json.Unmarshal(msg.Data, &m) != nil || m.Anomaly == nil || m.Anomaly.Evidence.Bucket == "" {
		return msg, nil
	}
	reconnects := f.remote.conn.Stats().Reconnects
	if err := f.remote.ready(ctx); err != nil {
		return nil, err
	}
	if f.remote.locker.resting() {
		m.Anomaly.Evidence = alert.Evidence{}
		return encode(m)
	}
	copied, err := f.remote.copyEvidence(ctx, f.local, m.Anomaly.Evidence)
	if err != nil && (f.remote.findStorage(ctx) != nil || f.remote.conn.Stats().Reconnects > reconnects) {
		return nil, err
	}
	f.remote.locker.report(err)
	m.Anomaly.Evidence = copied
	return encode(m)
}

// stored notes a new message in a stream of the given capacity.
func (f *forwarder) stored(sequence uint64, capacity int64) {
	f.newest.Store(max(sequence, f.newest.Load()))
	var err error
	if f.waiting() > capacity {
		err = errors.New("the store is full")
	}
	f.overflow.Report(err)
}

func (f *forwarder) waiting() int64 { return int64(f.newest.Load()) - int64(f.sent.Load()) }

func (f *forwarder) stop() {
	for deadline := time.Now().Add(closeGrace); f.waiting() > 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	f.cancel()
	<-f.done
	if waiting := f.waiting(); waiting > 0 {
		f.log.Warn("alerts are still waiting for NATS", "waiting", waiting)
	}
}
