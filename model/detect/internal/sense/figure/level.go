package figure

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/patch"
)

const (
	// All of the firstLook is taken for the scene. So is a picture of which widespread is new: a figure
	// has only its outline, so it is the camera or the light that has changed.
	firstLook, widespread = time.Second, 0.08
	// clutterShare is how much is learned of a sighting that is like none before it.
	clutterShare = 0.25
	// forgetOver is the time constant with which a place forgets what it no longer shows.
	forgetOver = 5 * time.Minute
)

// A level finds the figures at one size of the picture.
type level struct {
	grid    core.Grid
	ignored []bool
	// scale is the picture's width over that of one with usualPixels.
	scale float32

	picture *picture
	known   span
	// age is the footage so far, of which the latest picture stands for elapsed. The span was last narrowed at narrowed.
	age, elapsed, narrowed time.Duration

	// total is the mass of all the latest picture's sightings, and clutter its mean in those before.
	total, clutter float32

	novel        []bool
	patches      *patch.Finder
	sightings    []sighting
	tracks, next []track
}

func newLevel(grid core.Grid, ignored []bool, reduction int) *level {
	const maxTracks = 2 * maxSightings
	p := newPicture(grid, reduction)
	return &level{
		grid: grid, ignored: ignored, scale: scalar.Sqrt(float32(len(p.pix)) / usualPixels), picture: p, known: newSpan(p),
		novel: make([]bool, len(p.pix)), patches: patch.NewFinder(p.size, joinRadius),
		sightings: make([]sighting, 0, maxSightings),
		tracks:    make([]track, 0, maxTracks), next: make([]track, 0, maxTracks),
	}
}

// watch appends the figures of the picture that was just loaded, which stands for some footage.
func (w *level) watch(figures []Figure, elapsed time.Duration) []Figure {
	w.age, w.elapsed = w.age+elapsed, elapsed
	if w.isFirstLook() || w.sight() > widespread/w.scale {
		w.known.widen(w.picture, w.picture.bounds(), 1)
		w.sightings = w.sightings[:0]
	}
	w.follow()
	for i := range w.tracks {
		if t := &w.tracks[i]; w.sort(t) {
			figures = append(figures, Figure{w.picture.cells(t.box), t.progress})
		}
	}
	// A slow camera forgets by its pictures, or it would know only the last.
	if w.age-w.narrowed >= time.Second {
		w.known.narrow(w.picture, scalar.Decay(min(w.age-w.narrowed, 2*time.Second), forgetOver))
		w.narrowed = w.age
	}
	return figures
}

// isFirstLook reports whether the scene has yet to be seen. That takes three pictures, if they come soon enough.
func (w *level) isFirstLook() bool {
	return w.age <= max(firstLook, 3*min(w.elapsed, firstLook), w.elapsed)
}

// sort has a track learned, or reports that it is a figure.
func (w *level) sort(t *track) (isFigure bool) {
	switch {
	case !t.isIntruder() && w.isNearIntruder(t): // it may be a part of them, and would hide the next
	case t.hasSettled(w.age):
		w.known.widen(w.picture, t.box.Inset(-joinRadius), 1)
	case t.seen < w.age:
	case t.last.likeness == 0 && !t.isIntruder():
		w.known.widen(w.picture, t.box.Inset(-1), clutterShare)
	case t.isWhole() || w.age-t.stepped < time.Second:
		return true
	default: // what an intruder has left behind must get somewhere by itself
		t.progress, t.drift, t.run = 0, drift{}, run{}
	}
	return false
}

func (w *level) isNearIntruder(t *track) bool {
	for i := range w.tracks {
		if other := &w.tracks[i]; other.isIntruder() && other.isWhole() &&
			other.box.Inset(-int(sizeOf(other.box))/2).Overlaps(t.box) {
			return true
		}
	}
	return false
}
