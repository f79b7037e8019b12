package outbox

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/proof"
)

// waitingForObserver is how many messages may wait for a slow observer.
const waitingForObserver = 4096

var errSlowObserver = errors.New("nothing is reading them")

// Options are what every broker takes.
type Options struct {
	// Remote is the server to publish to.
	Remote connect.Remote
	// Retention bounds the evidence, in a bucket that has yet to be created.
	Retention history.Retention
	// Observe, if not nil, sees each durable message once it is safe. Calls come one at a
	// time, and one that blocks delays nothing else.
	Observe func(alert.Message)
	// Unstored, if not nil, sees each message that a full disk has kept out of the history. It must not block.
	Unstored func(alert.Message)
	Reporter fault.Reporter
}

// A Broker is a process's side of NATS. It is safe for concurrent use.
type Broker struct {
	*history.History
	options Options
	url     string
	// conns go to the servers that subscribers use. The last is the one that messages are meant for.
	conns []*connect.Conn
	// plug fills in the steps of a sender. It returns the publisher among them, if any.
	plug func(o *senderOptions, camera string) *publisher
	// stores are the servers on which the cameras' proofs are kept, with so many copies. The first is the history's.
	stores   []jetstream.JetStream
	replicas int
	// closers are called last first.
	closers []func()

	observer     *async.Caller
	slowObserver *fault.Tracker

	// senders has each that is open, under itself.
	senders sync.Map
}

func newBroker(o Options) *Broker {
	b := &Broker{
		options: o, observer: async.NewCaller(waitingForObserver),
		slowObserver: o.Reporter.Track(fault.Kind{
			Began: "alerts are delivered, but not printed", Ended: "alerts are printed again",
		}),
	}
	b.closers = append(b.closers, b.observer.Close)
	return b
}

// NewSender starts a sender. In a fleet each camera has one, under its fence. Elsewhere
// one serves all cameras, and takes [connect.AnyCamera] and no fence.
func (b *Broker) NewSender(camera string, fence Fence) (s *Sender) {
	o := senderOptions{Fence: fence, Broadcast: b.broadcast, Acknowledge: b.observe, Reporter: b.options.Reporter}
	p := b.plug(&o, camera)
	if p != nil {
		o.Destination = p
	}
	o.Closed = func() {
		if p != nil {
			p.Close()
		}
		b.senders.Delete(s)
	}
	s = newSender(o)
	b.senders.Store(s, s)
	return s
}

func (b *Broker) broadcast(m alert.Message) (err error) {
	for _, conn := range b.conns {
		err = errors.Join(err, broadcast(conn, m))
	}
	return err
}

func (b *Broker) observe(m alert.Message) {
	if b.options.Observe == nil {
		return
	}
	if b.observer.Call(func() { b.options.Observe(m) }) {
		b.slowObserver.Report(nil)
		return
	}
	b.options.Reporter.CountDropped("printed", 1)
	b.slowObserver.Report(errSlowObserver)
}

// Conns returns a connection to each server that subscribers use.
func (b *Broker) Conns() (conns []*nats.Conn) {
	for _, conn := range b.conns {
		conns = append(conns, conn.Conn)
	}
	return conns
}

// Reachable returns why the server that messages are meant for is out of reach, or nil.
func (b *Broker) Reachable() error { return b.conns[len(b.conns)-1].Reachable() }

// URL returns where subscribers can connect, without any login.
func (b *Broker) URL() string { return b.url }

// Unsent returns how many messages wait, in memory or on disk.
func (b *Broker) Unsent() (unsent int64) {
	for _, s := range b.senders.Range {
		unsent += s.(*Sender).Unsent()
	}
	return unsent
}

// Close ends the connections, and stops any embedded server. Close the senders first.
func (b *Broker) Close() {
	for _, closer := range slices.Backward(b.closers) {
		closer()
	}
	b.closers = nil
}

// Prove runs a copy of a prover for each server that keeps a history, until ctx ends.
func (b *Broker) Prove(ctx context.Context, model proof.Prover) {
	var proving sync.WaitGroup
	for _, js := range b.stores {
		failure := b.options.Reporter.Track(fault.Kind{
			Began: "proof of watching cannot be stored, so the cameras will seem stopped",
			Ended: "proof of watching is stored again",
		})
		p, stored := model, time.Now()
		p.Store = func(ctx context.Context, unsent map[string][]proof.Span) error {
			return history.StoreProofs(ctx, js, b.replicas, unsent)
		}
		p.Report = func(err error) {
			if err == nil {
				stored = time.Now()
			}
			if err == nil || time.Since(stored) > time.Minute { // a shorter outage leaves no gap
				failure.Report(err)
			}
		}
		proving.Go(func() { p.Run(ctx) })
	}
	proving.Wait()
}
