package history

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
)

const catchUpTimeout = 15 * time.Second

// A History is the events and evidence on one server. It reads only when asked, since
// most processes never are. It is safe for concurrent use.
type History struct {
	js       jetstream.JetStream
	timeline Timeline

	mu sync.Mutex
	// cursors says how far each stream has been read, by its name.
	cursors map[string]cursor
}

type cursor struct {
	created  time.Time
	sequence uint64
}

// New returns the history that a JetStream keeps.
func New(js jetstream.JetStream) *History { return &History{js: js, cursors: map[string]cursor{}} }

// Timeline returns the events, with all that had been stored when it was called.
func (h *History) Timeline(ctx context.Context) (*Timeline, error) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	if err := h.catchUp(ctx); err != nil {
		return nil, fmt.Errorf("the events cannot be read: %w", err)
	}
	return &h.timeline, nil
}

func (h *History) catchUp(ctx context.Context) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	streams, err := anomalyStreams(ctx, h.js, jet.AnyCamera)
	if err != nil {
		return err
	}
	for _, stream := range streams {
		info := stream.CachedInfo()
		at := h.cursors[info.Config.Name]
		if !at.created.Equal(info.Created) || at.sequence > info.State.LastSeq {
			at = cursor{created: info.Created} // the stream is a new one
		}
		err := read(ctx, stream, "", at.sequence+1, func(sequence uint64, m alert.Message) {
			h.timeline.Add(m)
			at.sequence = sequence
		})
		if err == nil {
			at.sequence = max(at.sequence, info.State.LastSeq)
		}
		h.cursors[info.Config.Name] = at
		if err != nil {
			return err
		}
	}
	return nil
}

// JetStream returns where the history is kept.
func (h *History) JetStream() jetstream.JetStream { return h.js }

// Fetch returns a piece of an event's evidence.
func (h *History) Fetch(ctx context.Context, bucket, name string) ([]byte, error) {
	return evidence.Fetch(ctx, h.js, bucket, name)
}
