package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/proof"
)

const catchUpTimeout = 15 * time.Second

// A History is the events and evidence on one server. It reads only when asked, since
// most processes never are. It is safe for concurrent use.
type History struct {
	// Retention and Replicas are for what it stores itself. Set them before any call.
	Retention evidence.Retention
	Replicas  int

	js       jetstream.JetStream
	timeline Timeline

	// writing is held to keep an event, or release one.
	writing async.Mutex

	mu async.Mutex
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

// Proofs returns when the cameras have been running. It reads no event.
func (h *History) Proofs(ctx context.Context) (*proof.Ledger, error) {
	return &h.timeline.Proofs, h.followNamed(ctx, proof.Stream, func(data []byte) {
		if span, ok := proof.Decode(data); ok {
			h.timeline.Proofs.Add(span)
		}
	})
}

// followNamed follows a stream, if there is one with that name.
func (h *History) followNamed(ctx context.Context, name string, visit func(data []byte)) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	stream, err := h.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return h.follow(ctx, stream, visit)
}

func (h *History) catchUp(ctx context.Context) error {
	streams, err := anomalyStreams(ctx, h.js, jet.AnyCamera)
	if err != nil {
		return err
	}
	for _, stream := range streams {
		err := h.follow(ctx, stream, func(data []byte) {
			var m alert.Message
			if json.Unmarshal(data, &m) == nil && m.Durable() {
				h.timeline.Add(m)
			}
		})
		if err != nil {
			return err
		}
	}
	_, err = h.Proofs(ctx)
	return errors.Join(err, h.ReadShelf(ctx), h.followNamed(ctx, notesStream.Name, h.timeline.addNote))
}

// follow visits those of a stream's messages that it has not yet.
func (h *History) follow(ctx context.Context, stream jetstream.Stream, visit func(data []byte)) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	// Another caller may have read on since the stream was looked up.
	info, err := stream.Info(ctx)
	if err != nil {
		return err
	}
	at := h.cursors[info.Config.Name]
	if !at.created.Equal(info.Created) || at.sequence > info.State.LastSeq {
		at = cursor{created: info.Created} // the stream is a new one
	}
	err = read(ctx, stream, "", at.sequence+1, func(sequence uint64, data []byte) {
		visit(data)
		at.sequence = sequence
	})
	if err == nil {
		at.sequence = max(at.sequence, info.State.LastSeq)
	}
	h.cursors[info.Config.Name] = at
	return err
}

// JetStream returns where the history is kept.
func (h *History) JetStream() jetstream.JetStream { return h.js }

// Fetch returns a piece of an event's evidence.
func (h *History) Fetch(ctx context.Context, bucket, name string) ([]byte, error) {
	return evidence.Fetch(ctx, h.js, bucket, name)
}

// AddExample stores the one that is attached to a message, where it outlasts the event's pictures.
func (h *History) AddExample(ctx context.Context, m alert.Message) error {
	name := evidence.ExampleName(m.Camera(), m.Anomaly.EventID)
	return evidence.StoreExample(ctx, h.js, h.Retention, h.Replicas, name, m.Attached.Example)
}

// Example returns what a camera needs to learn from a verdict on an event.
func (h *History) Example(ctx context.Context, e Event) ([]byte, error) {
	example, err := h.Fetch(ctx, e.Evidence.Bucket, e.Evidence.Example)
	if errors.Is(err, evidence.ErrNoObject) {
		return h.Fetch(ctx, evidence.ExampleBucket, evidence.ExampleName(e.Camera, e.EventID))
	}
	return example, err
}
