// Package dispatch tells people of alerts. A notifier reads the stream as a durable consumer, and
// turns what it reads, and what falls due by the clock, into items that wait to be sent. Those and all
// else that it remembers are stored before a message is acknowledged. So it outlasts outages and
// restarts, and can delay neither a camera nor another notifier.
package dispatch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/proof"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	// clockPeriod is how often a notifier does what is due by the clock.
	clockPeriod = 5 * time.Second
	// unstoredKept bounds the messages, and the snapshots, that wait in memory while the disk is full.
	unstoredKept = 256
)

// An Archive has the events that notifications are about, and the proof that cameras were watched.
type Archive interface {
	Timeline(context.Context) (*inbox.Timeline, error)
	Proofs(context.Context) (*proof.Ledger, error)
	Fetch(ctx context.Context, bucket, name string) ([]byte, error)
}

// Options are what a notifier works with.
type Options struct {
	// Settings must be valid.
	Settings notify.Notifier
	Archive  Archive
	Shelf    Shelf
	Links    secrets.Signer
	// Cameras, for the hello, and Press, for ntfy's buttons, may be nil.
	Cameras  steer.Cameras
	Press    func(context.Context, steer.Press) (outcome string, _ error)
	Reporter fault.Reporter
	// Now is the wall clock, which may jump. Waits are timed by the steady one.
	Now func() time.Time
	// Send, if not nil, takes the place of the settings' channel.
	Send func(context.Context, Notification) error
}

// A Notifier is one way to tell someone. Only Offer and AwaitIdle are safe for concurrent use.
type Notifier struct {
	Options
	keeper              keeper
	sender              sender
	failure, unfiltered *fault.Tracker
	// lostZones are those of the filter that no camera has. At filteredAt every filter could last work.
	lostZones  []string
	filteredAt time.Time
	// heard says when each camera's latest proof was first seen.
	heard map[string]hearing

	began    time.Time
	errands  chan func()
	unstored chan alert.Message
	// snapshots has those that a full disk has not taken, by their event.
	snapshots map[string][]byte
	// busy says that something waits, and is not waiting for a receiver to mend.
	busy atomic.Bool
}

// New returns a notifier that has yet to run.
func New(o Options) *Notifier {
	if o.Send == nil {
		o.Send = newChannel(o.Settings)
	}
	name := o.Settings.String()
	return &Notifier{
		Options: o, keeper: newKeeper(o.Shelf, name, o.Reporter), sender: newSender(), heard: map[string]hearing{},
		unstored: make(chan alert.Message, unstoredKept), snapshots: map[string][]byte{},
		began: time.Now(), errands: make(chan func()),
		failure: o.Reporter.Track(fault.Kind{
			Began: "notifier " + name + " cannot send", Ended: "notifier " + name + " sends again", Notifier: name,
		}),
		filteredAt: time.Now(), unfiltered: o.Reporter.Track(fault.Kind{
			Began: "notifier " + name + " sends events unfiltered", Ended: "notifier " + name + " filters events again",
		}),
	}
}

// Offer gives the notifier a message that the stream could not take. It may come again when that can.
func (n *Notifier) Offer(m alert.Message) {
	select {
	case n.unstored <- m:
	default:
		n.Reporter.CountDropped("unstored_notifications", 1)
	}
}

// AwaitIdle waits until all that can be sent now has been, or ctx ends.
func (n *Notifier) AwaitIdle(ctx context.Context) {
	for n.busy.Load() && async.Sleep(ctx, 20*time.Millisecond) == nil { //nolint:revive // it only waits
	}
}

// An arrival is a message of the stream. It is acknowledged if it is answered with true.
type arrival struct {
	alert.Message
	stored time.Time
	isLast bool
	safe   chan bool
}

// Run notifies until ctx ends, or fails if the connection is closed for good.
func (n *Notifier) Run(ctx context.Context, messages *connect.Consumer) error {
	n.begin(ctx)
	defer n.failure.Forget()
	defer n.unfiltered.Forget()
	defer n.keeper.failure.Forget()
	arrivals, closed := make(chan arrival), make(chan error, 1)
	go func() { closed <- read(ctx, messages, arrivals) }()
	var watching sync.WaitGroup
	defer watching.Wait()
	running, stop := context.WithCancel(ctx)
	defer stop()
	watching.Go(func() { n.watchBacklog(running, messages) })

	watching.Go(func() { n.listen(running) })
	clock := time.NewTicker(clockPeriod)
	defer clock.Stop()
	// A backlog is read before anything is sent or judged, since the rest of it may change that.
	var behind bool
	for {
		due := n.sender.due(&n.keeper.state)
		if behind {
			due = nil
		}
		select {
		case a := <-arrivals:
			behind = !a.isLast
			a.safe <- n.take(ctx, a.Message, a.stored)
		case m := <-n.unstored:
			n.takeUnstored(ctx, m)
		case errand := <-n.errands:
			errand()
		case <-clock.C:
			if !behind {
				n.tick(ctx)
			}
			behind = false // or a flood would hold everything up
		case <-due:
			n.sendNext(ctx)
		case err := <-closed:
			return err
		}
		n.noteBusy()
	}
}

// watchBacklog keeps a fault for as long as the notifier is not up to date with the stream, for whatever cause.
func (n *Notifier) watchBacklog(ctx context.Context, messages *connect.Consumer) {
	name := n.Settings.String()
	behind := n.Reporter.Track(fault.Kind{
		Began: "notifier " + name + " is not reading alerts", Ended: "notifier " + name + " reads alerts again",
		Notifier: name, Blocking: true,
	})
	messages.Watch(ctx, behind.Report)
	behind.Forget()
}

// read hands over each message of the stream.
func read(ctx context.Context, messages *connect.Consumer, arrivals chan<- arrival) error {
	for {
		stored, err := messages.Next(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		stored.Handle(ctx, func(m alert.Message) error {
			a := arrival{m, stored.Stored, stored.IsLast, make(chan bool)}
			arrivals <- a
			if !<-a.safe {
				return errors.New("it is to come again")
			}
			return nil
		})
	}
}

// begin takes up where the notifier left off.
func (n *Notifier) begin(ctx context.Context) {
	// Whoever was sending may have been this process, before a crash.
	n.keeper.change(ctx, func(s *state) { s.Sending = "" })
	n.noteBusy()
}

func (n *Notifier) noteBusy() { n.busy.Store(len(n.keeper.state.Waiting) > 0 && !n.sender.isFailing) }

// take deals with a message, and reports whether a crash would now lose nothing of it.
func (n *Notifier) take(ctx context.Context, m alert.Message, stored time.Time) (safe bool) {
	if m.Anomaly != nil && len(n.Settings.Zones) > 0 { // a zone may have gone since the last tick
		if proofs := n.readProofs(ctx); proofs != nil {
			n.checkFilters(proofs)
		}
	}
	saved := n.keeper.change(ctx, func(s *state) {
		if m.Status != nil {
			n.noteStatus(s, m)
		} else if m.Anomaly != nil {
			n.noteEvent(s, m, stored)
		}
	})
	n.noteBusy()
	return saved || len(n.keeper.state.Waiting) == 0
}

func (n *Notifier) takeUnstored(ctx context.Context, m alert.Message) {
	if len(n.keeper.state.Waiting) == 0 {
		clear(n.snapshots)
	}
	if m.Attached.Snapshot != nil && len(n.snapshots) < listedPictures {
		n.snapshots[m.Anomaly.EventID] = m.Attached.Snapshot
	}
	n.take(ctx, history.WithoutEvidence(m), time.Now())
}

// readProofs returns nil if they cannot be read now.
func (n *Notifier) readProofs(ctx context.Context) *proof.Ledger {
	if !n.keeper.isInReach() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	proofs, err := n.Archive.Proofs(ctx)
	if err != nil {
		return nil
	}
	return proofs
}

// tick does what is due by the clock. What cannot be read now is done at a later one.
func (n *Notifier) tick(ctx context.Context) {
	var proofs *proof.Ledger
	if n.Settings.Trouble || len(n.Settings.Zones)+len(n.Settings.Labels) > 0 {
		proofs = n.readProofs(ctx)
	}
	now := n.Now().Round(0)
	n.keeper.change(ctx, func(s *state) {
		n.greet(ctx, s)
		n.endCooldowns(s, now)
		n.reportTroubles(s, now)
		n.reportLosses(s)
		if proofs != nil {
			n.reportLapses(s, n.checkFilters(proofs))
		}
		if proofs != nil && n.Settings.Trouble {
			n.reportGaps(s, proofs)
		}
		n.sendDigest(ctx, s, now)
	})
}
