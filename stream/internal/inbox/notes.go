package inbox

import "time"

// Grace is how long the copy of an event outlasts its keeping, so that one press destroys nothing.
const Grace = 24 * time.Hour

// A Deed is something that was done with an event. Its values are stored.
type Deed string

// An event is Erased once nothing is left of its evidence, which is soon after it was Deleted.
const (
	Seen     Deed = "seen"
	Unseen   Deed = "unseen"
	Kept     Deed = "kept"
	Released Deed = "released"
	Deleted  Deed = "deleted"
	Erased   Deed = "erased"
)

// A Note says what was done with some events. Only one of a single event names its camera.
type Note struct {
	Deed   Deed      `json:"deed"`
	Events []string  `json:"events"`
	Camera string    `json:"camera,omitempty"`
	At     time.Time `json:"at"`
}

// noted is what the notes say of one event.
type noted struct {
	seen, kept, deleted bool
	released            time.Time
	// unerased is its camera, from its deletion until its erasure.
	unerased string
}

// Note takes one in.
func (t *Timeline) Note(n Note) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.notes == nil {
		t.notes = map[string]noted{}
	}
	for _, id := range n.Events {
		own := t.notes[id]
		switch n.Deed {
		case Seen, Unseen:
			own.seen = n.Deed == Seen
		case Kept:
			own.kept, own.released = true, time.Time{}
		case Released:
			own.kept, own.released = false, n.At
		case Deleted:
			own.deleted, own.unerased = true, n.Camera
		case Erased:
			own.deleted, own.unerased = true, ""
		}
		t.notes[id] = own
	}
}

// IsDeleted reports whether an event has been.
func (t *Timeline) IsDeleted(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.notes[id].deleted
}
