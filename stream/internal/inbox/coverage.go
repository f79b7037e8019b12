package inbox

import (
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/proof"
)

const (
	// A timeline keeps so many statuses for each of so many cameras.
	statusesKept = 2000
	camerasKept  = 10_000
	// leastGap passes over the time from the last proof to the next.
	leastGap = 2 * proof.Period
)

type status struct {
	at    time.Time
	state string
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
	own = append(own, status{m.Time, m.Status.State})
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

// LastHeard returns the time of a camera's latest proof or status.
func (t *Timeline) LastHeard(camera string) (at time.Time) {
	if spans := t.Proofs.Of(camera); len(spans) > 0 {
		return spans[len(spans)-1].Until
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if own := t.statuses[camera]; len(own) > 0 {
		return own[len(own)-1].at
	}
	return at
}

// Gaps returns when a camera was not watching, between two times. From its first proof on, it
// was stopped wherever it has none. Elsewhere its statuses say.
func (t *Timeline) Gaps(camera string, from, to time.Time) (gaps []Gap) {
	stops := stopsIn(t.Proofs.Of(camera), to)
	t.mu.Lock()
	defer t.mu.Unlock()
	add := func(g Gap) {
		g.From, g.To = later(g.From, from), earlier(g.To, to)
		if last := len(gaps) - 1; last >= 0 && gaps[last].State == g.State && !g.From.After(gaps[last].To) {
			gaps[last].To = later(gaps[last].To, g.To)
		} else if g.To.After(g.From) {
			gaps = append(gaps, g)
		}
		from = later(from, g.To) // gaps do not overlap
	}
	statuses := t.statuses[camera]
	for i, s := range statuses {
		end := to
		if i+1 < len(statuses) {
			end = statuses[i+1].at
		}
		for ; len(stops) > 0 && stops[0].From.Before(end); stops = stops[1:] {
			if s.state != "watching" {
				add(Gap{s.at, stops[0].From, s.state})
			}
			add(stops[0])
		}
		if s.state != "watching" {
			add(Gap{s.at, end, s.state})
		}
	}
	for _, stop := range stops {
		add(stop)
	}
	return gaps
}

// Missed returns for how long a camera had no pictures, in drops too brief to be among its gaps.
func (t *Timeline) Missed(camera string, from, to time.Time) (missed time.Duration) {
	for _, s := range t.Proofs.Of(camera) {
		if shared := earlier(s.Until, to).Sub(later(s.From, from)); shared > 0 {
			missed += time.Duration(float64(s.Missed) * float64(shared) / float64(s.Until.Sub(s.From)))
		}
	}
	return missed
}

// stopsIn returns the gaps between some spans, and from the last until a time.
func stopsIn(spans []proof.Span, until time.Time) (stops []Gap) {
	for i, s := range spans {
		end, least := until, leastGap
		if i+1 < len(spans) {
			end, least = spans[i+1].From, 0
		}
		if end.Sub(s.Until) > least {
			stops = append(stops, Gap{s.Until, end, "stopped"})
		}
	}
	slices.SortFunc(stops, func(a, b Gap) int { return a.From.Compare(b.From) })
	return stops
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
