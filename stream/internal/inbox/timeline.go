// Package inbox holds past events in memory, and answers questions about them. Package history fills it.
package inbox

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/proof"
)

const (
	// timelineEvents is how many events a timeline remembers: as many as the stream can have, in about 35 MB.
	timelineEvents = 50_000
	// repeatReach is how many events back the one that a repeat follows is looked for.
	repeatReach = 500
)

// An Event is an anomaly as its latest message gave it, and what has been done with it.
type Event struct {
	alert.Anomaly
	// EndedAt is zero while the event is open.
	EndedAt time.Time `json:"ended_at,omitzero"`
	// NearMiss says that it raised no alert.
	NearMiss bool `json:"near_miss,omitempty"`
	Kept     bool `json:"kept,omitempty"`
	Seen     bool `json:"seen,omitempty"`
	// CopyUntil is when the copy goes, of one that is no longer kept.
	CopyUntil time.Time `json:"copy_until,omitzero"`
}

// An entry has an event's latest word, its kept copy, or both.
type entry struct {
	latest, kept *Event
	// heard is the time of its latest message.
	heard time.Time
	// serial counts the timeline's events, and group is the ID of the first of its repeats.
	serial int
	group  string
}

func (e *entry) event() *Event { return cmp.Or(e.latest, e.kept) }

// A Timeline holds the latest events. It is safe for concurrent use.
type Timeline struct {
	// Proofs say when the cameras were running.
	Proofs proof.Ledger

	mu sync.Mutex
	// events are in the order of their first messages.
	events []*entry
	byID   map[string]*entry
	added  int
	notes  map[string]noted
	// shelf has the copies, by their places.
	shelf map[string]*Copy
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
	e := t.entryOf(m.Anomaly)
	if e.latest != nil && !e.latest.EndedAt.IsZero() {
		return // the message is a repeat
	}
	wasTold := e.latest != nil && !e.latest.Muted
	e.latest = &Event{Anomaly: *m.Anomaly}
	e.latest.Muted = e.latest.Muted && !wasTold
	if !m.Anomaly.Interrupted || e.heard.IsZero() { // such an end has the time of the restart
		e.heard = m.Time
	}
	if m.Type == alert.AnomalyEnded {
		e.latest.EndedAt = cmp.Or(e.heard, time.Now()) // an end without a time still ends the event
	}
}

// entryOf adds one if there is none, and the caller must then fill it.
func (t *Timeline) entryOf(a *alert.Anomaly) *entry {
	if e := t.byID[a.EventID]; e != nil {
		return e
	}
	if t.byID == nil {
		t.byID = map[string]*entry{}
	}
	if len(t.events) >= timelineEvents {
		t.dropOldest()
	}
	t.added++
	e := &entry{serial: t.added, group: t.groupOf(a)}
	t.byID[a.EventID] = e
	t.events = append(t.events, e)
	return e
}

// dropOldest forgets the oldest event that is not kept.
func (t *Timeline) dropOldest() {
	at := slices.IndexFunc(t.events, func(e *entry) bool { return e.kept == nil })
	if at < 0 {
		return
	}
	id := t.events[at].latest.EventID
	delete(t.byID, id)
	delete(t.notes, id)
	copy(t.events[1:], t.events[:at])
	t.events = t.events[1:]
}

func (t *Timeline) dropIfEmpty(e *entry, id string) {
	if e.event() == nil {
		delete(t.byID, id)
		t.events = slices.DeleteFunc(t.events, func(other *entry) bool { return other == e })
	}
}

// groupOf returns the group of the event that a repeat follows, or else a new one.
func (t *Timeline) groupOf(a *alert.Anomaly) string {
	for _, other := range slices.Backward(t.events[max(0, len(t.events)-repeatReach):]) {
		if a.Repeat == 0 {
			break
		}
		e := other.event()
		isSame := !e.NearMiss && e.Camera == a.Camera && e.Reason.Kind == a.Reason.Kind
		if isSame && e.Repeat == a.Repeat-1 && a.StartedAt.Sub(cmp.Or(e.EndedAt, a.StartedAt)) < time.Hour {
			return other.group
		}
	}
	return a.EventID
}

// view returns an entry as people see it.
func (t *Timeline) view(e *entry) Event {
	event := *e.event()
	noted := t.notes[event.EventID]
	event.Kept, event.Seen = t.isKept(e), noted.seen
	if e.kept != nil && !event.Kept {
		event.CopyUntil = noted.released.Add(Grace)
	}
	return event
}

// isKept goes by the copy if the notes have been lost, and by the notes if the copy has.
func (t *Timeline) isKept(e *entry) bool {
	noted := t.notes[e.event().EventID]
	return noted.kept || (e.kept != nil && noted.released.IsZero())
}

// Find returns the event or the near miss with an ID.
func (t *Timeline) Find(id string) (Event, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.byID[id]; e != nil && !t.notes[id].deleted {
		return t.view(e), true
	}
	return Event{}, false
}

// A Filter picks events. A field that is zero picks all.
type Filter struct {
	Camera, Zone string
	// Label is as [alert.HasLabel] takes it.
	Label string
	// Since and Until bound the time at which an event started.
	Since, Until time.Time
	// Group picks the events of one group of repeats.
	Group string
	// NearMisses picks those in place of the events. OnlyKept picks from both.
	NearMisses, OnlyKept, OnlyNew bool
}

func (t *Timeline) picks(f Filter, of *entry) bool {
	e := of.event()
	isOfKind := e.NearMiss == f.NearMisses
	if f.OnlyKept {
		isOfKind = t.isKept(of)
	}
	isThere := (f.Camera == "" || e.Camera == f.Camera) && (f.Zone == "" || slices.Contains(e.Zones, f.Zone))
	isThen := !e.StartedAt.Before(f.Since) && (f.Until.IsZero() || e.StartedAt.Before(f.Until))
	isOfKind = isOfKind && (f.Label == "" || alert.HasLabel(e.Labels, f.Label))
	if !isOfKind || !isThere || !isThen || (f.Group != "" && of.group != f.Group) {
		return false
	}
	noted := t.notes[e.EventID]
	return !noted.deleted && (!f.OnlyNew || !noted.seen)
}

// Latest returns at most limit events, newest first.
func (t *Timeline) Latest(f Filter, limit int) []Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	picked := []Event{}
	for _, e := range slices.Backward(t.events) {
		if len(picked) < limit && t.picks(f, e) {
			picked = append(picked, t.view(e))
		}
	}
	return picked
}

// MissingEnds returns an end, marked as interrupted, for each event that has none, oldest first.
func (t *Timeline) MissingEnds() (ends []alert.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.events {
		if e.latest != nil && e.latest.EndedAt.IsZero() {
			anomaly := e.latest.Anomaly
			anomaly.Interrupted = true
			ends = append(ends, anomaly.End(time.Now()))
		}
	}
	return ends
}
