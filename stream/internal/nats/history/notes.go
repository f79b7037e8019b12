package history

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

const (
	notesVersion = 2
	// The subjects lie outside oddcam.>. Deletions have their own, and all else goes with what was seen.
	seenSubject, deletedSubject = "oddcam-notes.seen", "oddcam-notes.deleted"
	// eventsToANote keeps a note well within a server's limit on a message.
	eventsToANote = 2000
)

// notesStream has room for some 400,000 events' IDs, so a note outlasts the events that it names.
var notesStream = jetstream.StreamConfig{
	Name: "ODDCAM-NOTES", Description: "what was done with oddcam's events",
	Subjects: []string{seenSubject, deletedSubject}, MaxBytes: 16 << 20, Replicas: connect.Replicated,
}

type storedNote struct {
	Version int `json:"version"`
	inbox.Note
	// Version 1 had these in place of a deed.
	Seen    bool `json:"seen,omitempty"`
	Deleted bool `json:"deleted,omitempty"`
}

// decodeNote returns a note of nothing for one that it does not understand.
func decodeNote(data []byte) inbox.Note {
	var n storedNote
	switch {
	case json.Unmarshal(data, &n) != nil || n.Version < 1 || n.Version > notesVersion:
		return inbox.Note{}
	case n.Version > 1:
	case n.Deleted:
		n.Deed = inbox.Erased
	case n.Seen:
		n.Deed = inbox.Seen
	default:
		n.Deed = inbox.Unseen
	}
	return n.Note
}

// note stores a deed, and takes it in.
func (h *History) note(ctx context.Context, deed inbox.Deed, camera string, events ...string) error {
	finding, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	_, err := h.js.Stream(finding, notesStream.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = connect.CreateStream(finding, h.js, notesStream, notesStream.MaxBytes)
	}
	subject := seenSubject
	if deed == inbox.Deleted {
		subject = deletedSubject
	}
	for some := range slices.Chunk(events, eventsToANote) {
		if err == nil {
			n := inbox.Note{Deed: deed, Events: some, Camera: camera, At: time.Now().UTC()}
			err = storeJSON(ctx, h.js, subject, storedNote{Version: notesVersion, Note: n})
		}
	}
	if err != nil {
		return err
	}
	return h.readShelf(ctx)
}

// MarkSeen makes some events seen, or new again.
func (h *History) MarkSeen(ctx context.Context, events []string, seen bool) error {
	deed := inbox.Unseen
	if seen {
		deed = inbox.Seen
	}
	return persist(ctx, func() error { return h.note(ctx, deed, "", events...) })
}

// OnDeleted calls a function for each event that any process deletes from now on, until it is stopped.
func (h *History) OnDeleted(tell func(camera, eventID string)) (stop func(), _ error) {
	subscription, err := h.js.Conn().Subscribe(deletedSubject, func(m *nats.Msg) {
		n := decodeNote(m.Data)
		for _, id := range n.Events {
			tell(n.Camera, id)
		}
	})
	return func() { _ = subscription.Unsubscribe() }, err
}
