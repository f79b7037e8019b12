// Package broker sets up a process's side of NATS: its connections, the embedded server
// if it has one, and what is plugged into its senders.
package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/delivery"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

// waitingForObserver is how many messages may wait for a slow observer.
const waitingForObserver = 4096

var errSlowObserver = errors.New("nothing is reading them")

// Options are what every broker takes.
type Options struct {
	// Remote is the server to publish to.
	Remote natsconn.Remote
	// Retention bounds the evidence, in a bucket that has yet to be created.
	Retention evidence.Retention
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
	conns []*natsconn.Conn
	// plug fills in the steps of a sender. Release undoes that, once the sender has closed.
	plug func(o *delivery.Options, camera string) (release func())
	// stores are the servers on which the cameras' proofs are kept. The first is the history's.
	stores []jetstream.JetStream
	// forwardedTo names the bucket of evidence on the second, if there is one.
	forwardedTo string
	// suspect is told how a write to the first went.
	suspect func(error)
	// closers are called last first.
	closers []func()

	observer     *async.Caller
	slowObserver *fault.Tracker

	mu      sync.Mutex
	senders map[*Sender]bool
}

func newBroker(o Options) *Broker {
	b := &Broker{
		suspect: func(error) {},
		options: o, senders: map[*Sender]bool{}, observer: async.NewCaller(waitingForObserver),
		slowObserver: o.Reporter.Track(fault.Kind{
			Began: "alerts are delivered, but not printed", Ended: "alerts are printed again",
		}),
	}
	b.closers = append(b.closers, b.observer.Close)
	return b
}

// A Sender is a [delivery.Sender] with the broker's steps plugged in.
type Sender struct {
	*delivery.Sender
	release func()
}

// NewSender starts a sender. In a fleet each camera has one, under its fence. Elsewhere
// one serves all cameras, and takes [jet.AnyCamera] and no fence.
func (b *Broker) NewSender(camera string, fence delivery.Fence) *Sender {
	o := delivery.Options{Fence: fence, Broadcast: b.broadcast, Acknowledge: b.observe, Reporter: b.options.Reporter}
	unplug := b.plug(&o, camera)
	s := &Sender{Sender: delivery.NewSender(o)}
	s.release = func() {
		unplug()
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.senders, s)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.senders[s] = true
	return s
}

// Close is [delivery.Sender.Close].
func (s *Sender) Close(ctx context.Context) {
	s.Sender.Close(ctx)
	s.release()
}

func (b *Broker) broadcast(m alert.Message) (err error) {
	for _, conn := range b.conns {
		err = errors.Join(err, delivery.Broadcast(conn, m))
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

// Delete is [history.History.Delete], which first removes the evidence that was forwarded. It fails
// while that server is out of reach, so that nobody takes pictures for gone that are not.
func (b *Broker) Delete(ctx context.Context, e history.Event) error {
	if b.forwardedTo != "" && !e.EndedAt.IsZero() && !e.NearMiss {
		if err := b.Reachable(); err != nil {
			return fmt.Errorf("nothing was deleted, since the server that has a copy is out of reach: %w", err)
		}
		// This copy goes first, or it could be forwarded meanwhile.
		if err := evidence.Remove(ctx, b.stores[0], e.Camera, e.EventID, evidence.Bucket); err != nil {
			return err
		}
		err := evidence.Remove(ctx, b.stores[1], e.Camera, e.EventID, b.forwardedTo)
		if err != nil && !jet.IsUnanswered(err) { // a server without JetStream has none
			return fmt.Errorf("its pictures are still on the server that they were sent to: %w", err)
		}
	}
	return b.History.Delete(ctx, e)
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
	b.mu.Lock()
	defer b.mu.Unlock()
	for s := range b.senders {
		unsent += s.Unsent()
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
