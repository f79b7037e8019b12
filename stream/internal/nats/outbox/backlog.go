package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// Backlog implements [spool].
func (s *disk) Backlog() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.history.Forwarded == nil || s.stream == nil {
		return 0
	}
	return int64(s.position.Last - s.position.Sent)
}

// Oldest implements [spool].
func (s *disk) Oldest(ctx context.Context) (alert.Message, error) {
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
			return s.load(ctx, m)
		}
	}
	return alert.Message{}, errNoBacklog
}

// load returns a message with its evidence attached, not named, so that another server can store it. What
// cannot be read is tried once more, and then holds up the alert no longer.
func (s *disk) load(ctx context.Context, m alert.Message) (alert.Message, error) {
	if m.Anomaly == nil {
		return m, nil
	}
	attached, err := s.history.Load(ctx, m.Anomaly.Evidence)
	if err != nil && (s.unread != m.ID || ctx.Err() != nil) {
		s.unread = m.ID
		return m, err
	} else if err != nil {
		s.options.Reporter.CountDropped("evidence", 1)
		s.options.Reporter.Error("an alert is sent on without evidence that cannot be read", "error", err)
	}
	m = history.WithoutEvidence(m)
	m.Attached = attached
	return m, nil
}

// decode tells of a message that another client has published on oddcam's subjects. Stored may be nil.
func (s *disk) decode(stored *jetstream.RawStreamMsg) (m alert.Message, isOurs bool) {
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
func (s *disk) readOldest(ctx context.Context) (*jetstream.RawStreamMsg, error) {
	s.mu.Lock()
	stream, at := s.stream, s.position
	s.mu.Unlock()
	if stream == nil {
		return nil, errNoBacklog
	}
	msg, err := connect.Next(ctx, stream, "oddcam.>", at.Sent+1)
	if err != nil {
		return nil, err
	}
	next := at.Last + 1
	if msg != nil {
		next = msg.Sequence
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

// Advance implements [spool].
func (s *disk) Advance(stored bool) {
	s.update(func(p *position) { p.advance(s.oldest, !stored) })
}

// Rewind implements [spool].
func (s *disk) Rewind() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.position.rewind()
}

// noteStored records that the stream has a message. One that is late needs no sending,
// unless it stands behind others that do.
func (s *disk) noteStored(sequence uint64, late bool) {
	s.update(func(p *position) {
		p.Last = max(p.Last, sequence)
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

// Hold implements [spool].
func (s *disk) Hold(camera string) {
	s.update(func(p *position) {
		if p.Held == nil {
			p.Held = map[string]hold{}
		}
		p.Held[camera] = hold{cmp.Or(p.Held[camera].From, s.oldest), p.Held[camera].Count + 1}
		p.advance(s.oldest, false)
	})
}

// Held implements [spool].
func (s *disk) Held() map[string]int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := map[string]int64{}
	for camera, h := range s.position.Held {
		counts[camera] = max(h.Count, 1) // until it is seen to have none
	}
	return counts
}

// Release implements [spool].
func (s *disk) Release(ctx context.Context, camera string, send func(alert.Message) error) error {
	s.mu.Lock()
	stream, h, sent := s.stream, s.position.Held[camera], s.position.Sent
	s.mu.Unlock()
	if stream == nil {
		return errNoBacklog
	}
	stored, err := connect.Next(ctx, stream, "oddcam."+camera+".>", h.From)
	if err != nil {
		return err
	} else if stored == nil || stored.Sequence > sent { // it has caught up with the others
		s.update(func(p *position) { delete(p.Held, camera) })
		return nil
	}
	if m, isOurs := s.decode(stored); isOurs {
		if m, err = s.load(ctx, m); err == nil {
			err = send(m)
		}
		if err != nil {
			return err
		}
	}
	s.update(func(p *position) { p.Held[camera] = hold{stored.Sequence + 1, h.Count - 1} })
	return nil
}
