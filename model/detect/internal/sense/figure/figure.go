// Package figure finds whoever moves through a scene, in any light and at any speed.
//
// A figure has sharp detail that its place is not known to show, by more than the picture's own
// noise, and it gets somewhere. Whatever does not, such as a branch or a clock, becomes known.
// Lengths are in the pixels of a picture that has half the frame's each way.
package figure

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// All of the firstLook is taken for the scene. So is a picture of which widespread is new: a figure
	// has only its outline, so it is the camera or the light that has changed.
	firstLook, widespread = time.Second, 0.08
	// clutterShare is how much is learned of a sighting that is like none before it.
	clutterShare = 0.25
	// forgetOver is the time constant with which a place forgets what it no longer shows.
	forgetOver = 5 * time.Minute
	// usualPixels is the size of the picture that the lengths and masses are for.
	usualPixels = 21600
)

// A Figure is something that has not been part of the scene.
type Figure struct {
	// Cells are the columns and rows that enclose it.
	Cells image.Rectangle
	// Progress passes 1 when it has got somewhere.
	Progress float32
}

// A Watcher follows one view.
type Watcher struct {
	grid    core.Grid
	ignored []bool
	// scale is the picture's width over that of one with usualPixels.
	scale float32

	picture *picture
	known   span
	// age is the footage so far, of which the latest picture stands for elapsed. The span was last narrowed at narrowed.
	age, elapsed, narrowed time.Duration

	novel        []bool
	members      []image.Point
	sightings    []sighting
	tracks, next []track
	figures      []Figure
}

// New returns a watcher that reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool) *Watcher {
	const maxTracks = 2 * maxSightings
	p := newPicture(grid)
	return &Watcher{
		grid: grid, ignored: ignored, scale: scalar.Sqrt(float32(len(p.pix)) / usualPixels), picture: p, known: newSpan(p),
		novel: make([]bool, len(p.pix)), members: make([]image.Point, 0, len(p.pix)), sightings: make([]sighting, 0, maxSightings),
		tracks: make([]track, 0, maxTracks), next: make([]track, 0, maxTracks), figures: make([]Figure, 0, maxSightings),
	}
}

// Watch takes in a frame that stands for some footage. It returns the figures in it, valid until the next call.
func (w *Watcher) Watch(frame []uint8, elapsed time.Duration) []Figure {
	w.picture.load(frame)
	w.age, w.elapsed = w.age+elapsed, elapsed
	if w.age <= max(firstLook, elapsed) || w.sight() > widespread {
		w.known.widen(w.picture, w.picture.bounds(), 1)
		w.sightings = w.sightings[:0]
	}
	w.follow()
	w.figures = w.figures[:0]
	for i := range w.tracks {
		w.sort(&w.tracks[i])
	}
	// A slow camera forgets by its pictures, or it would know only the last.
	if w.age-w.narrowed >= time.Second {
		w.known.narrow(w.picture, scalar.Decay(min(w.age-w.narrowed, 2*time.Second), forgetOver))
		w.narrowed = w.age
	}
	return w.figures
}

// sort has a track learned, or lists it as a figure.
func (w *Watcher) sort(t *track) {
	switch {
	case t.hasSettled(w.age):
		w.known.widen(w.picture, t.box.Inset(-cellSide), 1)
	case t.seen < w.age:
	case t.last.likeness == 0 && !t.isIntruder():
		w.known.widen(w.picture, t.box.Inset(-1), clutterShare)
	case t.isWhole() || w.age-t.stepped < time.Second:
		cells := image.Rectangle{t.box.Min.Div(cellSide), t.box.Max.Add(image.Pt(cellSide-1, cellSide-1)).Div(cellSide)}
		w.figures = append(w.figures, Figure{cells, t.progress})
	}
}
