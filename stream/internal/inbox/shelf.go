package inbox

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// NearMissesADay is how many each camera has places for, on each day of the week.
	NearMissesADay = 20
	// Two near misses within oneOccasion compete for one place.
	oneOccasion = 3 * time.Minute
)

// A Copy is an event that is stored with its evidence: a kept one, or else a near miss.
type Copy struct {
	Event
	// Place names it on the shelf, until another takes that.
	Place  string
	Size   int64
	Stored time.Time
}

// Shelve puts a copy in a place or, with nil, empties that.
func (t *Timeline) Shelve(place string, c *Copy) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if former := t.shelf[place]; former != nil {
		delete(t.shelf, place)
		if e := t.byID[former.EventID]; e != nil {
			*e.slotFor(former) = nil
			t.dropIfEmpty(e, former.EventID)
		}
	}
	if c == nil {
		return
	}
	if t.shelf == nil {
		t.shelf = map[string]*Copy{}
	}
	t.shelf[place], *t.entryOf(&c.Anomaly).slotFor(c) = c, &c.Event
}

func (e *entry) slotFor(c *Copy) **Event {
	if c.Kept {
		return &e.kept
	}
	return &e.latest
}

// Copies returns those that pass a test, newest first.
func (t *Timeline) Copies(passes func(*Copy) bool) []*Copy {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.copies(passes)
}

func (t *Timeline) copies(passes func(*Copy) bool) []*Copy {
	all := slices.DeleteFunc(slices.Collect(maps.Values(t.shelf)), func(c *Copy) bool { return !passes(c) })
	slices.SortFunc(all, func(a, b *Copy) int { return b.Stored.Compare(a.Stored) })
	return all
}

// KeptBytes returns the size of the other events' kept copies: of those that are still wanted, and of all.
func (t *Timeline) KeptBytes(but string) (wanted, all int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.copies(func(c *Copy) bool { return c.Kept && c.EventID != but }) {
		all += c.Size
		if t.notes[c.EventID].released.IsZero() {
			wanted += c.Size
		}
	}
	return wanted, all
}

// PlaceFor returns the place that a near miss has earned, or "". The time is in the camera's zone.
func (t *Timeline) PlaceFor(camera string, at time.Time, score float32) (place string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	lowest := score
	for i := range NearMissesADay {
		name := fmt.Sprintf("near.%s.%d.%d", camera, at.Weekday(), i)
		c := t.shelf[name]
		var worth float32 // last week's is worth nothing
		if c != nil && c.StartedAt.Sub(at).Abs() < 48*time.Hour {
			worth = c.Score
		}
		switch isSameOccasion := c != nil && c.StartedAt.Sub(at).Abs() < oneOccasion; {
		case isSameOccasion && score > worth:
			return name
		case isSameOccasion:
			return ""
		case worth < lowest:
			place, lowest = name, worth
		}
	}
	return place
}

// Limits say which copies must go: near misses that were stored before a time or are over
// their room, and the kept ones that were released before another.
type Limits struct {
	StoredBefore, ReleasedBefore time.Time
	NearMissBytes                int64
}

// Chores are what it takes for the stores to agree with the notes.
type Chores struct {
	// Unerased has the camera of each deleted event that may still have evidence.
	Unerased map[string]string
	// Uncopied are the kept events that have no copy, or one from before their end.
	Uncopied []string
	// Surplus are the places to empty.
	Surplus []string
}

// Chores returns those that wait.
func (t *Timeline) Chores(l Limits) Chores {
	t.mu.Lock()
	defer t.mu.Unlock()
	chores := Chores{Unerased: map[string]string{}}
	for id, own := range t.notes {
		if own.unerased != "" {
			chores.Unerased[id] = own.unerased
		} else if e := t.byID[id]; own.kept && !own.deleted && (e == nil || e.kept == nil) {
			chores.Uncopied = append(chores.Uncopied, id)
		}
	}
	for _, c := range t.copies(func(*Copy) bool { return true }) {
		own := t.notes[c.EventID]
		isSurplus := !own.released.IsZero() && own.released.Before(l.ReleasedBefore)
		if !c.Kept {
			l.NearMissBytes -= c.Size
			isSurplus = l.NearMissBytes < 0 || c.Stored.Before(l.StoredBefore)
		}
		if isSurplus || own.deleted {
			chores.Surplus = append(chores.Surplus, c.Place)
		} else if c.EndedAt.IsZero() && own.released.IsZero() {
			chores.Uncopied = append(chores.Uncopied, c.EventID)
		}
	}
	return chores
}
