package history

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/proof"
)

const (
	// timelineEvents is how many events a timeline remembers: as many as the stream can have, in about 35 MB.
	timelineEvents = jet.StreamMessages / 2
	// repeatReach is how many events back the one that a repeat follows is looked for.
	repeatReach = 500
)

// An Event is an anomaly as its latest message gave it.
type Event struct {
	alert.Anomaly
	// EndedAt is zero while the event is open.
	EndedAt time.Time `json:"ended_at,omitzero"`
}

type entry struct {
	Event
	// serial counts the timeline's events, and group is the ID of the first of its repeats.
	serial int
	group  string
}

// A Timeline holds the latest events. It is safe for concurrent use.
type Timeline struct {
	// Proofs say when the cameras were running.
	Proofs proof.Ledger

	mu sync.Mutex
	// events are in the order of their first messages.
	events []*entry
	byID   map[string]*entry
	added  int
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
		e = t.insert(m.Anomaly)
	}
	if !e.EndedAt.IsZero() {
		return // the message is a repeat
	}
	e.Anomaly = *m.Anomaly
	if m.Type == alert.AnomalyEnded {
		e.EndedAt = cmp.Or(m.Time, time.Now()) // an end without a time still ends the event
	}
}

func (t *Timeline) insert(a *alert.Anomaly) *entry {
	if t.byID == nil {
		t.byID = map[string]*entry{}
	}
	if len(t.events) == timelineEvents {
		delete(t.byID, t.events[0].EventID)
		t.events = t.events[1:]
	}
	t.added++
	e := &entry{serial: t.added, group: t.groupOf(a)}
	t.byID[a.EventID] = e
	t.events = append(t.events, e)
	return e
}

// groupOf returns the group of the event that a repeat follows, or else a new one.
func (t *Timeline) groupOf(a *alert.Anomaly) string {
	for _, e := range slices.Backward(t.events[max(0, len(t.events)-repeatReach):]) {
		if a.Repeat == 0 {
			break
		}
		if e.Camera == a.Camera && e.Repeat == a.Repeat-1 && a.StartedAt.Sub(cmp.Or(e.EndedAt, a.StartedAt)) < time.Hour &&
			e.Reason.Kind == a.Reason.Kind {
			return e.group
		}
	}
	return a.EventID
}

// Find returns the event with an ID.
func (t *Timeline) Find(id string) (Event, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.byID[id]; e != nil {
		return e.Event, true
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
		if len(picked) < limit && f.picks(&e.Event) {
			picked = append(picked, e.Event)
		}
	}
	return picked
}
