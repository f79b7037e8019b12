package outbox

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

const (
	longestRetry = time.Second
	// waitingBlocks is small, since a frame's blocks are of no use later.
	waitingBlocks = 64
)

// senderOptions say what is plugged into a sender. All but limits and Reporter may be left out.
type senderOptions struct {
	Limits      limits
	Spool       spool
	Fence       Fence
	Destination destination
	// Broadcast sends a message that is not durable to whoever is listening.
	Broadcast func(alert.Message) error
	// Recover returns the messages that go before all others. It is retried under the fence.
	Recover func(context.Context) ([]alert.Message, error)
	// Acknowledge sees each durable message once it is safe, in order. It must not block.
	Acknowledge func(alert.Message)
	// Closed is called once the sender has.
	Closed func()
	// Worker is the name that messages carry.
	Worker   string
	Reporter fault.Reporter
}

// A Sender delivers messages at least once and in order. It is safe for concurrent use.
type Sender struct {
	options senderOptions
	queue   *queue
	blocks  chan alert.Message
	// queued and spooled wake the goroutine that empties the queue, or the spool.
	queued, spooled chan struct{}
	// publishing is held for each attempt at the destination.
	publishing                async.Mutex
	outage, overflow, refusal *fault.Tracker
	// releasedAt is when the cameras that the destination refuses were last tried.
	releasedAt time.Time

	// ctx ends when nothing more may be published. Each of the channels closes when a
	// step has had its last message.
	ctx              context.Context
	abandon          context.CancelFunc
	closing, drained chan struct{}
	goroutines       sync.WaitGroup
}

// newSender starts a sender.
func newSender(o senderOptions) *Sender {
	if o.Fence == nil {
		o.Fence = noFence{}
	}
	s := &Sender{
		options: o, queue: newQueue(o.Limits), blocks: make(chan alert.Message, waitingBlocks),
		queued: make(chan struct{}, 1), spooled: make(chan struct{}, 1), closing: make(chan struct{}),
		drained: make(chan struct{}),
		outage: o.Reporter.Track(fault.Kind{
			Began: "NATS is not taking alerts: they wait", Ended: "NATS is taking alerts again", Blocking: true,
		}),
		refusal: o.Reporter.Track(fault.Kind{
			Began: "NATS is not taking a camera's alerts: they wait", Ended: "NATS is taking every camera's alerts again",
			Blocking: true,
		}),
		overflow: o.Reporter.Track(fault.Kind{
			Began: "overflow: alerts or their evidence are being dropped", Ended: "the overflow is over",
		}),
	}
	s.ctx, s.abandon = context.WithCancel(o.Fence.Context())
	s.goroutines.Go(s.emptyQueue)
	s.goroutines.Go(s.broadcastBlocks)
	if o.Spool != nil && o.Destination != nil {
		s.goroutines.Go(s.emptySpool)
	}
	return s
}

// Send queues a message. It never waits, and must not be called after Close.
func (s *Sender) Send(m alert.Message) {
	m.Worker = s.options.Worker
	if !m.Durable() {
		select {
		case s.blocks <- m:
		default:
			s.options.Reporter.CountDropped("blocks", 1)
		}
		return
	}
	switch err := s.queue.Push(m); {
	case errors.Is(err, errQueueFull):
		s.options.Reporter.CountDropped("alerts", 1)
		s.overflow.Report(err)
	case err != nil:
		s.options.Reporter.CountDropped("evidence", 1)
		s.overflow.Report(err)
	}
	wake(s.queued)
}

// Deliver takes a durable message past the queue, for a caller that can wait and so sends
// no other way. It returns the message as it was acknowledged or, if ctx ends first, the
// reason why it was not.
func (s *Sender) Deliver(ctx context.Context, m alert.Message) (acknowledged alert.Message, failure error) {
	try := func() error {
		sent, err := s.spoolOrBypass(ctx, m)
		acknowledged = sent
		if failure == nil || err == nil || ctx.Err() == nil { // an earlier failure says more than a time-out
			failure = err
		}
		return err
	}
	// The first try does not depend on ctx, so that closing leaves nothing out of the spool.
	if try() != nil {
		_ = async.Retry(ctx, longestRetry, try)
	}
	if failure == nil && s.options.Acknowledge != nil {
		s.options.Acknowledge(acknowledged)
	}
	return acknowledged, failure
}

// Unsent returns how many messages wait, in memory or on disk.
func (s *Sender) Unsent() int64 {
	unsent := int64(s.queue.Len()) + s.backlog()
	if s.options.Spool != nil {
		for _, held := range s.options.Spool.Held() {
			unsent += held
		}
	}
	return unsent
}

// Close delivers what waits, until ctx ends or the fence is gone. What is left then stays
// in the spool for the next sender or, with no spool, is dropped.
func (s *Sender) Close(ctx context.Context) {
	close(s.closing)
	defer context.AfterFunc(ctx, s.abandon)()
	s.goroutines.Wait()
	s.abandon()
	s.outage.Forget()
	s.overflow.Forget()
	s.refusal.Forget()
	if s.options.Closed != nil {
		s.options.Closed()
	}
	if waiting := s.backlog(); waiting > 0 {
		s.options.Reporter.Warn("alerts are still waiting for NATS", "waiting", waiting)
	}
}

func (s *Sender) emptyQueue() {
	defer close(s.drained)
	var dropped int64
	deliver := func(m alert.Message) {
		if _, err := s.Deliver(s.ctx, m); err != nil {
			dropped++
		}
	}
	for _, m := range s.recovered() {
		m.Worker = s.options.Worker
		deliver(m)
	}
	for s.awaitQueued() {
		m, _ := s.queue.Peek()
		deliver(m)
		s.queue.Pop()
	}
	if dropped > 0 {
		s.options.Reporter.CountDropped("alerts", dropped)
		s.options.Reporter.Error("alerts were dropped: they could be neither stored nor sent in time", "dropped", dropped)
	}
}

// awaitQueued waits for the queue to have a message. It returns false if none will come.
func (s *Sender) awaitQueued() bool {
	for s.queue.Len() == 0 {
		s.overflow.Report(nil)
		select {
		case <-s.queued:
		case <-s.closing:
			return s.queue.Len() > 0
		}
	}
	return true
}

func (s *Sender) recovered() (messages []alert.Message) {
	if s.options.Recover == nil {
		return nil
	}
	_ = async.Retry(s.ctx, longestRetry, func() (err error) {
		err = errFenced
		if s.options.Fence.Held() {
			messages, err = s.options.Recover(s.ctx)
		}
		s.reportOutage(err)
		return err
	})
	return messages
}

func (s *Sender) broadcastBlocks() {
	for {
		select {
		case m := <-s.blocks:
			if s.options.Broadcast == nil || !s.options.Fence.Held() || s.options.Broadcast(m) != nil {
				s.options.Reporter.CountDropped("blocks", 1)
			}
		case <-s.closing:
			if len(s.blocks) == 0 {
				return
			}
		}
	}
}

func wake(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

type noFence struct{}

func (noFence) Held() bool               { return true }
func (noFence) Context() context.Context { return context.Background() }
