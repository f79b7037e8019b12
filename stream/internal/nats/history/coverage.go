package history

import (
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
)

const (
	// A timeline keeps so many statuses for each of so many cameras.
	statusesKept = 2000
	camerasKept  = 10_000
	// leastGap passes over the learning that a crash loses, and other small differences.
	leastGap = 5 * time.Minute
)

type status struct {
	at      time.Time
	state   string
	history time.Duration
	slow    bool
}

// A Gap is a time in which a camera was not watching.
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// State is the camera's, or "stopped" if oddcam was not running it.
	State string `json:"state"`
}

func (t *Timeline) addStatus(m alert.Message) {
	if t.statuses == nil {
		t.statuses = map[string][]status{}
	}
	own, known := t.statuses[m.Status.Camera]
	if !known && len(t.statuses) == camerasKept {
		return
	}
	history := time.Duration(m.Status.HistorySeconds) * time.Second
	own = append(own, status{m.Time, m.Status.State, history, m.Status.Slow})
	t.statuses[m.Status.Camera] = own[max(0, len(own)-statusesKept):]
}

// Cameras returns those that have had a status, in the order of their IDs.
func (t *Timeline) Cameras() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(t.statuses))
}

// Unrecorded returns the gap before a camera's first status, if that comes after a time.
func (t *Timeline) Unrecorded(camera string, from, to time.Time) []Gap {
	t.mu.Lock()
	defer t.mu.Unlock()
	if own := t.statuses[camera]; len(own) > 0 && own[0].at.Before(to) {
		to = own[0].at
	}
	if !from.Before(to) {
		return []Gap{}
	}
	return []Gap{{from, to, "no record"}}
}

// Gaps returns when a camera was not watching, between two times.
func (t *Timeline) Gaps(camera string, from, to time.Time) (gaps []Gap) {
	t.mu.Lock()
	defer t.mu.Unlock()
	add := func(g Gap) {
		if g.From.Before(from) {
			g.From = from
		}
		if g.To.After(to) {
			g.To = to
		}
		if last := len(gaps) - 1; last >= 0 && gaps[last].State == g.State && !g.From.After(gaps[last].To) {
			gaps[last].To = g.To
		} else if g.To.After(g.From) {
			gaps = append(gaps, g)
		}
	}
	statuses := t.statuses[camera]
	for i, s := range statuses {
		next := status{at: to}
		if i+1 < len(statuses) {
			next = statuses[i+1]
		}
		// A process that stops says nothing, but the camera's footage then grows less than the clock.
		watchedUntil := s.at.Add(next.history - s.history)
		switch {
		case s.state != "watching":
			add(Gap{s.at, next.at, s.state})
		case next.slow: // its footage lags the clock, but it has not stopped: no first status is slow
		case next.history > 0 && next.at.Sub(watchedUntil) > leastGap && next.history+leastGap > s.history:
			add(Gap{watchedUntil, next.at, "stopped"})
		}
	}
	return gaps
}
