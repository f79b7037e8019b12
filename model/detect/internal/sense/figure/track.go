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
	// A shape of less than slightMass has too few points to be given up for one poor match.
	slightMass = 30

	// A run ends once the way that it has made is less than straight of its path.
	straight = 0.65
	// It gets somewhere by leastWay pixels. Nothing sways for longer than swayFor seconds, so
	// a run that lasts needs less, down to shortestWay.
	leastWay, swayFor, shortestWay = 18, 2, 4
	// It is sure by leastBulk, which is mass times seconds, in two steps. Or it is by
	// lasting sureAfter seconds and manySteps, at no more than briskSpeed times its size a second.
	leastBulk, sureAfter, manySteps, briskSpeed = 24, 1.6, 7, 3
	// What appears between pictures that are a second apart has got there, if it has leastArrival of mass.
	leastArrival, longestGap = 70, 1.5
)

// A track follows a sighting from picture to picture. Its shape is of when it last moved, so that
// the slowest movement adds up.
type track struct {
	sighting
	last match
	// These are the ages at which it was last seen, moved, and got further than before.
	seen, stepped, advanced time.Duration
	// way is all that it has made, and farthest the most that this has been.
	way                image.Point
	farthest, mostMass float32
	run                run
	// progress is 1 once it has got somewhere, and never falls.
	progress float32
	// followed says that a sighting of the latest picture goes on from it.
	followed bool
}

// A run is a stretch of a track that keeps one direction.
type run struct {
	way                    image.Point
	steps, path, bulk, age float32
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

// extend adds a sighting to a track.
func (w *Watcher) extend(t *track, s *sighting, m match) {
	shape, moved := t.shape, m.step != image.Point{}
	isStale := m.likeness < looseLikeness && (t.last.likeness == 0 || s.mass > slightMass)
	if m.likeness > 0 {
		t.run.age += seconds(w.elapsed)
	}
	// Among much else that is new, as in rain, bulk comes by chance.
	if moved && !s.glint {
		t.run.bulk += min(m.likeness*shape.mass, s.mass) * seconds(w.age-t.seen) * min(1, 2*s.share)
	}
	t.sighting, t.last, t.seen = *s, m, w.age
	t.mostMass = max(t.mostMass, s.mass)
	if moved {
		w.step(t, m.step)
	} else if !isStale && s.mass <= 2*shape.mass {
		t.shape = shape
	}
}

func (w *Watcher) step(t *track, step image.Point) {
	t.way, t.stepped = t.way.Add(step), w.age
	if length(t.way) > t.farthest {
		t.farthest, t.advanced = length(t.way), w.age
	}
	r := &t.run
	r.way = r.way.Add(step)
	r.path += length(step)
	r.steps++
	if length(r.way) < straight*r.path {
		*r = run{}
		return
	}
	needed := max(shortestWay, w.scale*leastWay/max(1, r.age/swayFor))
	sure := min(r.bulk/leastBulk, r.steps/1.9)
	if r.path < briskSpeed*sizeOf(t.box)*r.age {
		sure = max(sure, min(r.age/sureAfter, r.steps/manySteps))
	}
	t.progress = max(t.progress, min(length(r.way)/needed, sure))
}

// arrival returns the progress of a sighting for having appeared, given the track that it goes on
// from, if any. That is next to none in video, which would have shown it come.
func (w *Watcher) arrival(s *sighting, from *track) float32 {
	if s.glint {
		return 0
	}
	fresh := s.mass
	if from != nil {
		fresh -= from.shape.mass * max(0, w.picture.likeness(&from.shape, image.Point{}))
	}
	weight := s.share * min(seconds(w.elapsed), longestGap)
	return fresh * weight * weight / leastArrival
}

// follow makes the sightings the tracks. Each goes on from the track that accounts for most of it.
func (w *Watcher) follow() {
	w.next = w.next[:0]
	for i := range w.sightings {
		s := &w.sightings[i]
		t := track{sighting: *s, seen: w.age, advanced: w.age}
		from, m := w.originOf(s)
		if from != nil {
			t = *from
			from.followed, t.followed = true, false
			w.extend(&t, s, m)
		}
		t.progress = max(t.progress, w.arrival(s, from))
		w.next = append(w.next, t)
	}
	for _, t := range w.tracks {
		if !t.followed && w.age-t.seen < lostAfter && len(w.next) < cap(w.next) {
			w.next = append(w.next, t)
		}
	}
	w.tracks, w.next = w.next, w.tracks
}

// originOf returns the track that a sighting goes on from, if any. Only an intruder may fall into parts.
func (w *Watcher) originOf(s *sighting) (origin *track, how match) {
	const overlapWorth = 0.1 // of likeness
	var most float32
	for i := range w.tracks {
		t := &w.tracks[i]
		if t.followed && !t.isIntruder() {
			continue
		}
		m, possible := w.match(t, s)
		if worth := (m.likeness + overlapWorth) * min(t.shape.mass, 2*s.mass) * (1 + t.progress); possible && worth > most {
			origin, how, most = t, m, worth
		}
	}
	return origin, how
}
