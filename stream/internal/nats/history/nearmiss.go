package history

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
)

const (
	// NearMissesADay is how many each camera has places for, on each day of the week.
	NearMissesADay = 20
	// Two near misses within oneOccasion compete for one place.
	oneOccasion = 3 * time.Minute
)

// places has the shelf's events. Its lock is never held for long, since cameras ask for it.
type places struct {
	mu     sync.Mutex
	events map[string]*Event
}

func (p *places) put(place string, e *Event) (former *Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.events == nil {
		p.events = map[string]*Event{}
	}
	former, p.events[place] = p.events[place], e
	if e == nil {
		delete(p.events, place)
	}
	return former
}

func (p *places) find(picks func(*Event) bool) map[string]*Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	found := map[string]*Event{}
	for place, e := range p.events {
		if picks(e) {
			found[place] = e
		}
	}
	return found
}

// placeFor returns the place that a near miss has earned, or "", and the one that it would replace.
func (p *places) placeFor(camera string, at time.Time, score float32) (place string, former *Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	lowest := score
	for i := range NearMissesADay {
		name := fmt.Sprintf("near.%s.%d.%d", camera, at.Weekday(), i)
		e := p.events[name]
		var worth float32 // last week's is worth nothing
		if e != nil && e.StartedAt.Sub(at).Abs() < 48*time.Hour {
			worth = e.Score
		}
		switch isSameOccasion := e != nil && e.StartedAt.Sub(at).Abs() < oneOccasion; {
		case isSameOccasion && score > worth:
			return name, e
		case isSameOccasion:
			return "", nil
		case worth < lowest:
			place, former, lowest = name, e, worth
		}
	}
	return place, former
}

// HasRoomFor reports whether a near miss would be among its day's, by what has been read so far.
// The time is in the camera's zone.
func (h *History) HasRoomFor(camera string, at time.Time, score float32) bool {
	place, _ := h.timeline.shelf.placeFor(camera, at, score)
	return place != ""
}

// AddNearMiss stores one, with its evidence, if it is among its day's.
func (h *History) AddNearMiss(ctx context.Context, m alert.Message) error {
	if err := h.ReadShelf(ctx); err != nil {
		return err
	}
	place, former := h.timeline.shelf.placeFor(m.Camera(), m.Anomaly.Start(), m.Anomaly.Score)
	if place == "" {
		return nil
	}
	named, err := evidence.NewNearMissWriter(h.js, h.Retention, h.Replicas).Store(ctx, m)
	if err != nil {
		return err
	}
	if err := h.shelve(ctx, place, &Event{Anomaly: *named.Anomaly, EndedAt: m.Time, NearMiss: true}); err != nil {
		return err
	}
	if former == nil {
		return nil
	}
	return evidence.Remove(ctx, h.js, former.Camera, former.EventID, evidence.NearMissBucket)
}
