package outbox

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// latePrefix starts the subject of a message that the server's subscribers have heard
// already. The stream takes the prefix off, so the message is stored but not heard again.
const latePrefix = "oddcam-late."

// A disk is the [spool] in the state folder.
type disk struct {
	options                       EmbeddedOptions
	server                        *embedded
	conn                          *connect.Conn
	history                       *history.History
	inventory                     *inventory
	failure, overflow, noEvidence *fault.Tracker
	stop                          context.CancelFunc
	tending                       sync.WaitGroup

	// writing is held to store a message and to repair the store. It guards these.
	writing  async.Mutex
	evidence *history.Writer
	// broken is why nothing can be stored, or nil.
	broken error
	// late holds the messages that bypassed the broken store.
	late *queue
	// heard is the ID of a message that the server passed to subscribers, but did not store.
	heard string

	// mu is held only briefly. It guards these.
	mu sync.Mutex
	// stream is nil while it cannot be read.
	stream   jetstream.Stream
	position position
	// oldest is the sequence number of the message that Oldest last returned.
	oldest uint64
	// unread is the last message whose evidence could not be loaded. Only the sender's goroutine uses it.
	unread string

	// saving is held to write the position's file.
	saving sync.Mutex
}

// openDisk returns a spool on a server that has a history, whether or not its disk can be written.
func openDisk(ctx context.Context, o EmbeddedOptions, server *embedded, conn *connect.Conn, h *history.History) *disk {
	o.Capacity = cmp.Or(o.Capacity, connect.StreamMessages)
	s := &disk{
		options: o, server: server, conn: conn, history: h, inventory: readInventory(o.State, conn.JS, o.Reporter),
		evidence: history.NewWriter(conn.JS, history.EvidenceBucket, o.Retention, 1),
		late:     newQueue(limits{Messages: 4096, EvidenceBytes: 64 << 20}),
		failure: o.Reporter.Track(fault.Kind{
			Began: "alerts cannot be stored, and are sent live only", Ended: "alerts are stored again",
			Blocking: h.Forwarded == nil,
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
	s.tending.Go(func() { s.keepRepairing(ctx) })
	s.tending.Go(func() { s.inventory.keepTaking(ctx) })
	return s
}

// Append implements [spool].
func (s *disk) Append(ctx context.Context, m alert.Message) (alert.Message, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.broken != nil {
		return m, s.broken
	}
	stored, err := s.store(ctx, m, false)
	s.setBroken(err)
	return stored, err
}

// Bypassed implements [spool]. The server's own subscribers get the message now,
// and it is stored when there is room.
func (s *disk) Bypassed(m alert.Message) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if errors.Is(s.late.Push(m), errQueueFull) {
		s.options.Reporter.CountDropped("history", 1)
	}
	if s.broken == nil {
		s.setBroken(s.storeLate(context.Background()))
	}
	if s.broken != nil && s.options.Unstored != nil {
		s.options.Unstored(m)
	}
	if msg, err := encode(m.Subject(), history.WithoutEvidence(m)); err == nil && s.heard != m.ID {
		// A stream that works again must not take this, or it would drop the one with evidence as a repeat.
		msg.Header.Set(jetstream.ExpectedStreamHeader, "none")
		_ = s.conn.PublishMsg(msg) // within the process
	}
}

// store writes a message and its evidence. Late says that it has been delivered already.
func (s *disk) store(ctx context.Context, m alert.Message, late bool) (alert.Message, error) {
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
	sequence, err := publishStored(ctx, s.conn, subject, named)
	if err != nil {
		return m, err
	}
	s.evidence.Forget(m)
	s.noteStored(sequence, late)
	return named, nil
}

func (s *disk) storeLate(ctx context.Context) error {
	for m, ok := s.late.Peek(); ok; m, ok = s.late.Peek() {
		if _, err := s.store(ctx, m, true); err != nil {
			return err
		}
		s.late.Pop()
	}
	return nil
}

// Close stops the server, and notes what that has left.
func (s *disk) Close() {
	s.stop()
	s.tending.Wait()
	s.inventory.take(context.Background(), s.server.Close)
	if unstored := s.late.Len(); unstored > 0 {
		s.options.Reporter.Warn("alerts were sent, but never stored", "count", unstored)
	}
}
