package spool

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/delivery"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

// Backlog implements [delivery.Spool].
func (s *Spool) Backlog() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.options.Forwarded || s.stream == nil {
		return 0
	}
	return int64(s.position.Last - s.position.Sent)
}

// Oldest implements [delivery.Spool].
func (s *Spool) Oldest(ctx context.Context) (alert.Message, error) {
	for s.Backlog() > 0 {
		stored, err := s.readOldest(ctx)
		if err != nil {
			return alert.Message{}, err
		}
		m, isOurs := s.decode(stored)
		switch {
		case !isOurs:
			s.Advance(true)
		case s.Held()[m.Camera()] > 0:
			s.Hold(m.Camera())
		default:
			return evidence.Load(ctx, s.options.Conn.JS, m), nil
		}
	}
	return alert.Message{}, delivery.ErrNoBacklog
}

// decode tells of a message that another client has published on oddcam's subjects. Stored may be nil.
func (s *Spool) decode(stored *jetstream.RawStreamMsg) (m alert.Message, isOurs bool) {
	if stored == nil {
		return m, false
	}
	if json.Unmarshal(stored.Data, &m) == nil && m.Durable() && m.Subject() == stored.Subject {
		return m, true
	}
	s.options.Reporter.CountDropped("stray_messages", 1)
	s.options.Reporter.Warn("a message that is not oddcam's is not sent on", "subject", stored.Subject)
	return m, false
}

// readOldest returns the first stored message after those sent, or nil if none is left.
func (s *Spool) readOldest(ctx context.Context) (*jetstream.RawStreamMsg, error) {
	s.mu.Lock()
	stream, at := s.stream, s.position
	s.mu.Unlock()
	if stream == nil {
		return nil, delivery.ErrNoBacklog
	}
	ctx, cancel := context.WithTimeout(ctx, natsconn.RequestTimeout)
	defer cancel()
	msg, err := stream.GetMsg(ctx, at.Sent+1, jetstream.WithGetMsgSubject("oddcam.>"))
	next := at.Last + 1
	if err == nil {
		next = msg.Sequence
	} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, err
	}

	missing := next - at.Sent - 1
	if missing > 0 && at.Sent >= at.Resent {
		s.options.Reporter.CountDropped("alerts", int64(missing))
		s.options.Reporter.Error("alerts were lost to an overflow, or to damage", "at_least", missing)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.position.advance(next-1, false)
	s.oldest = next
	if msg == nil {
		s.oldest = at.Last
	}
	return msg, nil
}

// Advance implements [delivery.Spool].
func (s *Spool) Advance(stored bool) {
	s.update(func(p *position) { p.advance(s.oldest, !stored) })
}

// Rewind implements [delivery.Spool].
func (s *Spool) Rewind() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.position.rewind()
}

// noteStored records that the stream has a message. One that is late needs no sending,
// unless it stands behind others that do.
func (s *Spool) noteStored(sequence uint64, late bool) {
	s.update(func(p *position) {
		if sequence > p.Last {
			p.Messages = min(p.Messages+sequence-p.Last, uint64(s.options.Capacity))
			p.Last = sequence
		}
		if late && sequence == p.Sent+1 {
			p.advance(sequence, false)
		}
	})
	var err error
	if s.Backlog() > s.options.Capacity {
		err = errors.New("the store is full")
	}
	s.overflow.Report(err)
}
