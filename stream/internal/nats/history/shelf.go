package history

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
)

const shelfVersion, shelfPrefix = 1, "oddcam-shelf."

// ErrOpen means that an event is still being recorded.
var ErrOpen = errors.New("the event is still going on: try again once it has ended")

// shelfStream has the events that the stream of alerts would not keep: those that someone has
// kept, and near misses. Each has a place, which is a subject, until another takes it.
var shelfStream = jetstream.StreamConfig{
	Name: "ODDCAM-SHELF", Description: "oddcam's kept events and near misses", Subjects: []string{shelfPrefix + ">"},
	MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, MaxBytes: 32 << 20,
}

// shelved is what a place has. Its event is nil if it was emptied.
type shelved struct {
	Version int    `json:"version"`
	Place   string `json:"place"`
	Event   *Event `json:"event"`
}

func keptPlace(eventID string) string {
	return fmt.Sprintf("kept.%.16x", sha256.Sum256([]byte(eventID)))
}

func (h *History) shelve(ctx context.Context, place string, e *Event) error {
	if err := h.write(ctx, shelfStream, shelfPrefix+place, shelved{shelfVersion, place, e}); err != nil {
		return err
	}
	return h.ReadShelf(ctx)
}

// ReadShelf catches up with the kept events and the near misses. It reads no other event.
func (h *History) ReadShelf(ctx context.Context) error {
	return h.followNamed(ctx, shelfStream.Name, h.timeline.addShelved)
}

func (t *Timeline) addShelved(data []byte) {
	var s shelved
	if json.Unmarshal(data, &s) != nil || s.Version != shelfVersion {
		return
	}
	former := t.shelf.put(s.Place, s.Event)
	t.mu.Lock()
	defer t.mu.Unlock()
	if former != nil {
		if e := t.byID[former.EventID]; e != nil {
			*e.copyLike(former) = nil
			t.dropIfEmpty(e, former.EventID)
		}
	}
	if s.Event != nil {
		*t.entryOf(&s.Event.Anomaly).copyLike(s.Event) = s.Event
	}
}

// copyLike returns where an entry has a copy from the shelf.
func (e *entry) copyLike(shelved *Event) **Event {
	if shelved.Kept {
		return &e.kept
	}
	return &e.latest
}

// Keep copies an event and its evidence to where no limit removes them. If it is
// open, [History.CompleteKept] copies the rest.
func (h *History) Keep(ctx context.Context, e Event) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	loaded := evidence.Load(ctx, h.js, alert.Message{Type: alert.AnomalyEnded, Anomaly: &e.Anomaly})
	if err := h.checkLoaded(ctx, e, loaded.Attached); err != nil {
		return err
	}
	writer := evidence.NewKeeper(h.js, h.Retention, h.Replicas)
	named, err := writer.Store(ctx, loaded)
	if err != nil && !e.Kept {
		_ = evidence.Remove(ctx, h.js, e.Camera, e.EventID, evidence.KeptBucket) // half an event is of no use
	}
	if err != nil {
		return err
	}
	e.Anomaly, e.Kept, e.Seen = *named.Anomaly, true, false
	return h.shelve(ctx, keptPlace(e.EventID), &e)
}

// checkLoaded tells evidence that has expired from evidence that could not be read just now.
func (h *History) checkLoaded(ctx context.Context, e Event, loaded alert.Attachments) error {
	present, err := evidence.Present(ctx, h.js, e.Evidence)
	if err == nil && !evidence.Covers(loaded, present) {
		return errors.New("its evidence could not be read: try again")
	}
	return err
}

// Release undoes [History.Keep]. What the limits have removed meanwhile is then gone.
func (h *History) Release(ctx context.Context, e Event) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	if e.Kept {
		if err := h.shelve(ctx, keptPlace(e.EventID), nil); err != nil {
			return err
		}
	}
	return evidence.Remove(ctx, h.js, e.Camera, e.EventID, evidence.KeptBucket)
}

// CompleteKept keeps anew each event that was kept while it was open, and has since ended.
func (h *History) CompleteKept(ctx context.Context) error {
	if err := h.ReadShelf(ctx); err != nil {
		return err
	}
	var failure error
	for _, open := range h.timeline.shelf.find(func(e *Event) bool { return e.EndedAt.IsZero() }) {
		timeline, err := h.Timeline(ctx)
		if err != nil {
			return err
		}
		if e, ok := timeline.Find(open.EventID); ok && e.Kept && !e.EndedAt.IsZero() {
			failure = errors.Join(failure, h.Keep(ctx, e))
		}
	}
	return failure
}

// Delete takes an event off every list, and removes its evidence from this server. The stream
// of alerts still has its messages, which hold no picture.
func (h *History) Delete(ctx context.Context, e Event) error {
	if e.EndedAt.IsZero() {
		return ErrOpen
	}
	if err := h.Release(ctx, e); err != nil {
		return err
	}
	isIt := func(other *Event) bool { return other.EventID == e.EventID }
	if err := evidence.RemoveEverywhere(ctx, h.js, e.Camera, e.EventID); err != nil {
		return err
	}
	for place := range h.timeline.shelf.find(isIt) {
		if err := h.shelve(ctx, place, nil); err != nil {
			return err
		}
	}
	gone := note{Version: notesVersion, Events: []string{e.EventID}, Deleted: true, Camera: e.Camera}
	return h.write(ctx, notesStream, deletedSubject, gone)
}
