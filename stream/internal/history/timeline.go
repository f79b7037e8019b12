package history

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
)

// timelineEvents is how many events a timeline remembers: about 7 MB.
const timelineEvents = 10_000

// An Event is an anomaly as its latest message gave it.
type Event struct {
	alert.Anomaly
	// EndedAt is zero while the event is open.
	EndedAt time.Time `json:"ended_at,omitzero"`
}

// A Timeline holds the latest events. It is safe for concurrent use.
type Timeline struct {
	mu sync.Mutex
	// events are in the order of their first messages.
	events []*Event
	byID   map[string]*Event
	// statuses has each camera's, oldest first.
	statuses map[string][]status
}

// Add takes in an anomaly or a status.
func (t *Timeline) Add(m alert.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m.Status != nil {
		t.addStatus(m)
		return
	}
	e := t.byID[m.Anomaly.EventID]
	if e == nil {
		e = t.insert(m.Anomaly.EventID)
	}
	if !e.EndedAt.IsZero() {
		return // the message is a repeat
	}
	e.Anomaly = *m.Anomaly
	if m.Type == alert.AnomalyEnded {
		e.EndedAt = cmp.Or(m.Time, time.Now()) // an end without a time still ends the event
	}
}

func (t *Timeline) insert(id string) *Event {
	if t.byID == nil {
		t.byID = map[string]*Event{}
	}
	if len(t.events) == timelineEvents {
		delete(t.byID, t.events[0].EventID)
		t.events = t.events[1:]
	}
	e := new(Event)
	t.byID[id] = e
	t.events = append(t.events, e)
	return e
}

// Find returns the event with an ID.
func (t *Timeline) Find(id string) (Event, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.byID[id]; e != nil {
		return *e, true
	}
	return Event{}, false
}

// A Filter picks events. A field that is zero picks all.
type Filter struct {
	Camera, Zone string
	// Since and Until bound the time at which an event started.
	Since, Until time.Time
}

func (f Filter) picks(e *Event) bool {
	return (f.Camera == "" || e.Camera == f.Camera) && (f.Zone == "" || slices.Contains(e.Zones, f.Zone)) &&
		!e.StartedAt.Before(f.Since) && (f.Until.IsZero() || e.StartedAt.Before(f.Until))
}

// Latest returns at most limit events, newest first.
func (t *Timeline) Latest(f Filter, limit int) []Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	picked := []Event{}
	for _, e := range slices.Backward(t.events) {
		if len(picked) < limit && f.picks(e) {
			picked = append(picked, *e)
		}
	}
	return picked
}
