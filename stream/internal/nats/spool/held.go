package spool

import (
	"cmp"
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/delivery"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

// Hold implements [delivery.Spool].
func (s *Spool) Hold(camera string) {
	s.update(func(p *position) {
		if p.Held == nil {
			p.Held = map[string]hold{}
		}
		p.Held[camera] = hold{cmp.Or(p.Held[camera].From, s.oldest), p.Held[camera].Count + 1}
		p.advance(s.oldest, false)
	})
}

// Held implements [delivery.Spool].
func (s *Spool) Held() map[string]int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := map[string]int64{}
	for camera, h := range s.position.Held {
		counts[camera] = max(h.Count, 1) // until it is seen to have none
	}
	return counts
}

// Release implements [delivery.Spool].
func (s *Spool) Release(ctx context.Context, camera string, send func(alert.Message) error) error {
	s.mu.Lock()
	stream, h, sent := s.stream, s.position.Held[camera], s.position.Sent
	s.mu.Unlock()
	if stream == nil {
		return delivery.ErrNoBacklog
	}
	reading, cancel := context.WithTimeout(ctx, natsconn.RequestTimeout)
	defer cancel()
	stored, err := stream.GetMsg(reading, h.From, jetstream.WithGetMsgSubject("oddcam."+camera+".>"))
	if errors.Is(err, jetstream.ErrMsgNotFound) || (err == nil && stored.Sequence > sent) {
		s.update(func(p *position) { delete(p.Held, camera) }) // it has caught up with the others
		return nil
	} else if err != nil {
		return err
	}
	if m, isOurs := s.decode(stored); isOurs {
		if err := send(evidence.Load(ctx, s.options.Conn.JS, m)); err != nil {
			return err
		}
	}
	s.update(func(p *position) { p.Held[camera] = hold{stored.Sequence + 1, h.Count - 1} })
	return nil
}
