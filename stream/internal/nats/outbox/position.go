package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/store"
)

const (
	positionFile    = "position.json"
	positionVersion = 2
	// forwarderConsumer is where an outbox with no position file keeps how far it has sent.
	forwarderConsumer = "forwarder"
)

// A position says how far the stream has been written and sent, in its sequence numbers.
type position struct {
	Version int    `json:"version"`
	Last    uint64 `json:"last"`
	// Sent is the newest message that the destination has had.
	Sent uint64 `json:"sent"`
	// Unstored is the first message that the destination had but did not store, or 0.
	Unstored uint64 `json:"unstored,omitempty"`
	// Resent is where Sent stood before the last rewind. Up to there, a gap is no loss.
	Resent uint64 `json:"resent,omitempty"`
	// Held has each camera that the destination refuses. Version 1 had none.
	Held map[string]hold `json:"held,omitempty"`
}

// A hold is a camera's unsent messages: so many, from a sequence number on.
type hold struct {
	From  uint64 `json:"from"`
	Count int64  `json:"count"`
}

// advance moves Sent on to a sequence number. Unstored says that it must be sent again.
func (p *position) advance(sequence uint64, unstored bool) {
	if unstored && p.Unstored == 0 {
		p.Unstored = sequence
	}
	p.Sent = max(p.Sent, sequence)
	p.Last = max(p.Last, sequence)
}

func (p *position) rewind() {
	if p.Unstored > 0 {
		p.Resent = p.Sent
		p.Sent = p.Unstored - 1
		p.Unstored = 0
	}
}

// update changes the position, and saves it. A failed save costs only repeats after a restart.
func (s *disk) update(change func(*position)) {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	change(&s.position)
	s.position.Version = positionVersion
	text, err := json.Marshal(s.position)
	s.mu.Unlock()
	if err == nil {
		_ = store.Folder(s.options.dir()).Write(context.Background(), positionFile, text)
	}
}

// loadPosition reads the position's file. With none, the position is at the start.
func (s *disk) loadPosition(ctx context.Context) (position, error) {
	var p position
	text, err := store.Folder(s.options.dir()).Read(ctx, positionFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return p, nil
	case err != nil:
		return p, err
	case json.Unmarshal(text, &p) != nil:
		s.options.Reporter.Warn("the outbox's position is damaged, so alerts may be sent again", "file", positionFile)
		return position{}, nil
	case p.Version < 1 || p.Version > positionVersion:
		return p, fmt.Errorf("%s has format %d, where this oddcam reads %d", positionFile, p.Version, positionVersion)
	}
	return p, nil
}

// reconcile brings the position into line with the stream.
func (s *disk) reconcile(ctx context.Context, stream jetstream.Stream) error {
	s.mu.Lock()
	p := s.position
	s.mu.Unlock()
	if p.Version == 0 {
		var err error
		p, err = s.loadPosition(ctx)
		if err != nil {
			return err
		}
	}
	if consumer, err := stream.Consumer(ctx, forwarderConsumer); err == nil {
		p.Sent = max(p.Sent, consumer.CachedInfo().AckFloor.Stream)
	}

	p.Last = stream.CachedInfo().State.LastSeq
	// New messages will reuse the numbers of any that were lost from the end.
	p.Sent = min(p.Sent, p.Last)
	if p.Unstored > p.Last {
		p.Unstored = 0
	}
	s.update(func(current *position) {
		for camera, h := range p.Held {
			p.Held[camera] = hold{min(h.From, p.Last+1), h.Count}
		}
		*current = p
		s.stream = stream
	})
	return nil
}
