package figure

import (
	"image"
	"time"
)

const (
	// A track waits lostAfter for its next sighting.
	lostAfter = 500 * time.Millisecond
	// It becomes part of the scene once it has got no further for settleAfter. An intruder may rest
	// for longestRest, while restShare of their mass is in sight.
	settleAfter, longestRest, restShare = 10 * time.Second, time.Minute, 0.25
	// Less than slightMass has too few points to be given up for one poor match, or to be a part of something.
	slightMass = 30
)

// A track follows a sighting from picture to picture. Its shape is of when it last moved, so that
// the slowest movement adds up.
type track struct {
	sighting
	last match
	// These are the ages at which it was last seen, moved, and got further than before.
	seen, stepped, advanced time.Duration
	// home is where it was first seen, and farthest the most that it has been from there.
	home               image.Point
	farthest, mostMass float32

	drift drift
	run   run
	// progress passes 1 when it has got somewhere, and never falls.
	progress float32
	// followed says that a sighting of the latest picture goes on from it.
	followed bool
}

func seconds(d time.Duration) float32 { return float32(d.Seconds()) }

func (t *track) isIntruder() bool { return t.progress > 1 }

// isWhole reports whether it is more than something that a figure has left behind.
func (t *track) isWhole() bool { return t.mass >= restShare*t.mostMass }

// hasSettled reports whether it has stayed about for so long that it is part of the scene.
func (t *track) hasSettled(now time.Duration) bool {
	if t.isIntruder() && t.isWhole() {
		return now-t.advanced > longestRest
	}
	return now-t.advanced > settleAfter
}

// credit gives it some progress. An intruder who gets somewhere again has not come to rest.
func (t *track) credit(progress float32, now time.Duration) {
	t.progress = max(t.progress, progress)
	if progress > 1 {
		t.advanced = now
	}
}

// extend adds a sighting to a track.
func (w *level) extend(t *track, s *sighting, m match) {
	former, gap := t.shape, w.age-t.seen
	isStale := m.likeness < looseLikeness && (t.last.likeness == 0 || s.mass > slightMass)
	t.sighting, t.last, t.seen = *s, m, w.age
	t.mostMass = max(t.mostMass, s.mass)
	t.drift.fade(gap)
	if m.likeness > 0 {
		t.run.waited += seconds(w.elapsed)
	}
	if m.step == (image.Point{}) {
		if !isStale && s.mass <= 2*former.mass {
			t.shape = former
		}
		return
	}

	const shrinking = 0.9 // at each step, as someone walks away
	t.stepped, t.mostMass = w.age, max(s.mass, shrinking*t.mostMass)
	if far := length(s.shape.centre.Sub(t.home)); far > t.farthest {
		t.farthest, t.advanced = far, w.age
	}
	var bulk float32
	if !s.glint {
		// Among much else that is new, as in a gust, bulk comes by chance.
		bulk = min(m.likeness*former.mass, s.mass) * seconds(gap) * min(1, 2*s.mass/w.total)
	}
	t.credit(t.drift.add(m.step, bulk, w.scale), w.age)
	t.credit(t.run.add(m.step, sizeOf(s.box), w.scale), w.age)
}

// follow makes the sightings the tracks. Each goes on from the track that accounts for most of it.
func (w *level) follow() {
	w.next = w.next[:0]
	for i := range w.sightings {
		s := &w.sightings[i]
		t := track{sighting: *s, seen: w.age, advanced: w.age, home: s.shape.centre}
		from, m := w.originOf(s)
		if from != nil {
			t = *from
			from.followed, t.followed = true, false
			w.extend(&t, s, m)
		}
		t.credit(w.arrival(s, from), w.age)
		w.next = append(w.next, t)
	}
	for _, t := range w.tracks {
		if !t.followed && w.age-t.seen < lostAfter && len(w.next) < cap(w.next) {
			w.next = append(w.next, t)
		}
	}
	w.tracks, w.next = w.next, w.tracks
}

// originOf returns the track that a sighting goes on from, if any. A body may fall into parts.
func (w *level) originOf(s *sighting) (origin *track, how match) {
	const overlapWorth = 0.1 // of likeness
	var most float32
	for i := range w.tracks {
		t := &w.tracks[i]
		if t.followed && !t.isIntruder() && (s.glint || s.mass < slightMass) {
			continue
		}
		m, possible := w.match(t, s)
		if worth := (m.likeness + overlapWorth) * min(t.shape.mass, 2*s.mass) * (1 + t.progress); possible && worth > most {
			origin, how, most = t, m, worth
		}
	}
	return origin, how
}
