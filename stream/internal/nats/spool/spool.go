// Package spool keeps messages and their evidence on disk, in the embedded server's
// JetStream. That is at once the backlog for another server, the stream for this server's
// own subscribers, and the history on the page.
package spool

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/delivery"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

// latePrefix starts the subject of a message that the server's subscribers have heard
// already. The stream takes the prefix off, so the message is stored but not heard again.
const latePrefix = "oddcam-late."

// Options configure a spool.
type Options struct {
	// Dir is the embedded server's folder.
	Dir string
	// Conn is a connection to that server, and StartStore starts or restarts its JetStream.
	Conn       *natsconn.Conn
	StartStore func() error
	// Forwarded says that there is a destination, for which messages wait.
	Forwarded bool
	// Capacity is how many messages are kept, or 0 for the default. The oldest go first.
	Capacity  int64
	Retention evidence.Retention
	// Unstored, if not nil, sees each message that the disk has not taken, with its evidence. It must not block.
	Unstored func(alert.Message)
	Reporter fault.Reporter
}

// A Spool is the [delivery.Spool] on disk.
type Spool struct {
	options                       Options
	failure, overflow, noEvidence *fault.Tracker
	stop                          context.CancelFunc
	// breakages wakes the repairer.
	breakages chan struct{}
	repairer  sync.WaitGroup

	// writing is held to store a message and to repair the store. It guards these.
	writing  async.Mutex
	evidence *evidence.Writer
	// started is when the store last was.
	started time.Time
	// broken is why nothing can be stored, or nil.
	broken error
	// late holds the messages that bypassed the broken store.
	late *delivery.Queue
	// heard is the ID of a message that the server passed to subscribers, but did not store.
	heard string

	// mu is held only briefly. It guards these.
	mu sync.Mutex
	// stream is nil while it cannot be read.
	stream   jetstream.Stream
	position position
	// oldest is the sequence number of the message that Oldest last returned.
	oldest uint64

	// saving is held to write the position's file.
	saving sync.Mutex
}

// Open returns a spool, whether or not its disk can be written.
func Open(ctx context.Context, o Options) *Spool {
	o.Capacity = cmp.Or(o.Capacity, jet.StreamMessages)
	s := &Spool{
		options: o, breakages: make(chan struct{}, 1),
		late: delivery.NewQueue(delivery.Limits{Messages: 4096, EvidenceBytes: 64 << 20}),
		failure: o.Reporter.Track(fault.Kind{
			Began: "alerts cannot be stored, and are sent live only", Ended: "alerts are stored again", Blocking: !o.Forwarded,
		}),
		overflow: o.Reporter.Track(fault.Kind{
			Began: "overflow: the oldest waiting alerts are being lost", Ended: "the overflow is over",
		}),
		noEvidence: o.Reporter.Track(fault.Kind{
			Began: "evidence cannot be stored: alerts go without it", Ended: "evidence is stored again",
		}),
	}
	s.setBroken(s.start(ctx))
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.repairer.Go(func() { s.keepRepairing(ctx) })
	s.repairer.Go(func() { s.keepExpiring(ctx) })
	return s
}

// Append implements [delivery.Spool].
func (s *Spool) Append(ctx context.Context, m alert.Message) (alert.Message, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.broken != nil {
		return m, s.broken
	}
	stored, err := s.store(ctx, m, false)
	s.setBroken(err)
	return stored, err
}

// Bypassed implements [delivery.Spool]. The server's own subscribers get the message now,
// and it is stored when there is room.
func (s *Spool) Bypassed(m alert.Message) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if errors.Is(s.late.Push(m), delivery.ErrQueueFull) {
		s.options.Reporter.CountDropped("history", 1)
	}
	if s.broken == nil {
		s.setBroken(s.storeLate(context.Background()))
	}
	if s.broken != nil && s.options.Unstored != nil {
		s.options.Unstored(m)
	}
	if s.heard != m.ID {
		_ = delivery.Broadcast(s.options.Conn, evidence.Without(m)) // within the process
	}
}

// store writes a message and its evidence. Late says that it has been delivered already.
func (s *Spool) store(ctx context.Context, m alert.Message, late bool) (alert.Message, error) {
	named, err := s.evidence.Store(ctx, m)
	// A stream that has met a write error does not answer.
	if errors.Is(err, context.DeadlineExceeded) {
		return m, err
	}
	if err != nil || m.Attached.Size() > 0 {
		s.noEvidence.Report(err)
	}

	subject := m.Subject()
	if late {
		subject = latePrefix + subject
	} else {
		s.heard = m.ID
	}
	sequence, err := delivery.PublishStored(ctx, s.options.Conn, subject, named)
	if err != nil {
		return m, err
	}
	s.evidence.Forget(m)
	s.noteStored(sequence, late)
	return named, nil
}

func (s *Spool) storeLate(ctx context.Context) error {
	for m, ok := s.late.Peek(); ok; m, ok = s.late.Peek() {
		if _, err := s.store(ctx, m, true); err != nil {
			return err
		}
		s.late.Pop()
	}
	return nil
}

// Close stops repairing the store. The server stays the caller's to close.
func (s *Spool) Close() {
	s.stop()
	s.repairer.Wait()
	if unstored := s.late.Len(); unstored > 0 {
		s.options.Reporter.Warn("alerts were sent, but never stored", "count", unstored)
	}
}
