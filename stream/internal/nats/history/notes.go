package history

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

const (
	notesVersion = 1
	// The subjects lie outside oddcam.>, whose subscribers expect only news.
	seenSubject, deletedSubject = "oddcam-notes.seen", "oddcam-notes.deleted"
	// eventsToANote keeps a note well within a server's limit on a message.
	eventsToANote = 2000
)

// notesStream is a log of what people have done with events. It has room for some 400,000 of
// their IDs, so a note outlasts the events that it names.
var notesStream = jetstream.StreamConfig{
	Name: "ODDCAM-NOTES", Description: "which of oddcam's events were seen or deleted",
	Subjects: []string{seenSubject, deletedSubject}, MaxBytes: 16 << 20,
}

// A note says that some events were seen, are new again, or were deleted.
type note struct {
	Version int      `json:"version"`
	Events  []string `json:"events"`
	Seen    bool     `json:"seen,omitempty"`
	// A note of deleted events names their camera.
	Deleted bool   `json:"deleted,omitempty"`
	Camera  string `json:"camera,omitempty"`
}

func decodeNote(data []byte) (n note, ok bool) {
	err := json.Unmarshal(data, &n)
	return n, err == nil && n.Version == notesVersion
}

func (t *Timeline) addNote(data []byte) {
	n, ok := decodeNote(data)
	t.mu.Lock()
	defer t.mu.Unlock()
	if !ok {
		return
	}
	if t.notes == nil {
		t.notes = map[string]noted{}
	}
	for _, id := range n.Events {
		t.notes[id] = noted{seen: n.Seen, deleted: n.Deleted || t.notes[id].deleted}
	}
}

// noted is what the notes say of one event.
type noted struct{ seen, deleted bool }

// MarkSeen makes some events seen, or new again.
func (h *History) MarkSeen(ctx context.Context, events []string, seen bool) error {
	for some := range slices.Chunk(events, eventsToANote) {
		if err := h.write(ctx, notesStream, seenSubject, note{Version: notesVersion, Events: some, Seen: seen}); err != nil {
			return err
		}
	}
	return nil
}

// OnDeleted calls a function for each event that any process deletes from now on, until it is stopped.
func (h *History) OnDeleted(tell func(camera, eventID string)) (stop func(), _ error) {
	subscription, err := h.js.Conn().Subscribe(deletedSubject, func(m *nats.Msg) {
		n, _ := decodeNote(m.Data)
		for _, id := range n.Events {
			tell(n.Camera, id)
		}
	})
	return func() { _ = subscription.Unsubscribe() }, err
}

// write stores a value in a stream, which it creates if there is none.
func (h *History) write(ctx context.Context, config jetstream.StreamConfig, subject string, value any) error {
	ctx, cancel := context.WithTimeout(ctx, 2*natsconn.RequestTimeout)
	defer cancel()
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = h.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		size := jet.Size{Replicas: max(h.Replicas, 1), MaxBytes: config.MaxBytes}
		_, err = jet.Create(size, config.MaxBytes, func(size jet.Size) (jetstream.Stream, error) {
			config.Replicas, config.MaxBytes = size.Replicas, size.MaxBytes
			return h.js.CreateStream(ctx, config)
		})
	}
	if err == nil {
		_, err = h.js.Publish(ctx, subject, data)
	}
	return err
}
