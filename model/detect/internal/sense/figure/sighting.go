package figure

import (
	"cmp"
	"image"
	"slices"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	maxSightings = 64
	// New pixels belong together if they are within joinRadius. A sighting has leastPixels of them, and
	// is leastSize long.
	joinRadius, leastPixels, leastSize = 3, 5, 4
	// A glint has glintShare of its detail on the light side. So have rain, snow and insects, while
	// an outline has two sides.
	glintShare = 0.62
)

// A sighting is a patch of new detail in one picture.
type sighting struct {
	box image.Rectangle
	// mass counts its pixels, as if the picture had the usual size.
	mass  float32
	glint bool
	shape shape
}

// A shape is a sample of a sighting's pixels, by which it is known again.
type shape struct {
	points [96]point
	count  int
	box    image.Rectangle
	centre image.Point
	mass   float32
}

// A point is a pixel, with the inverse of its detail.
type point struct {
	x, y    int32
	inverse float32
}

func sizeOf(box image.Rectangle) float32 { return float32(max(box.Dx(), box.Dy())) }

// sight finds the latest picture's sightings, the largest first. It returns the share of its pixels that are new.
func (w *level) sight() float32 {
	w.known.mark(w.novel, w.picture)
	w.sightings = w.sightings[:0]
	var novel int
	var total float32
	w.patches.Mark(func(i int) bool { return w.novel[i] && !w.isIgnored(i) })
	for i := range w.novel {
		if !w.patches.Flood(i) {
			continue
		}
		box, pixels := w.patches.Bounds, len(w.patches.Members)
		novel += pixels
		if pixels >= leastPixels && sizeOf(box) >= leastSize && !w.grazes(box) {
			w.keep(w.describe(box))
		}
	}
	for i := range w.sightings {
		total += w.sightings[i].mass
	}
	if !slices.ContainsFunc(w.tracks, func(t track) bool { return t.isIntruder() }) {
		w.clutter += (w.total - w.clutter) / 3
	}
	w.total = total
	return float32(novel) / float32(len(w.novel))
}

func (w *level) isIgnored(pixel int) bool {
	cell := w.picture.cells(pixelAt(w.picture.locate(pixel))).Min
	return w.ignored[cell.Y*w.grid.Cols+cell.X]
}

// grazes reports whether a box lies flat along the picture's foot. Whoever is that near is tall, so
// it is the top of something that passes below the view.
func (w *level) grazes(box image.Rectangle) bool {
	return box.Min.Y >= w.picture.size.Y*5/6 && box.Dx() > 2*box.Dy()
}

// describe returns the sighting of the latest patch.
func (w *level) describe(box image.Rectangle) sighting {
	members := w.patches.Members
	s := shape{box: box, mass: float32(len(members)) / w.scale}
	s.count = min(len(members), len(s.points))
	var lighter, all float32
	for n := range s.count {
		at := w.patches.Locate(members[n*len(members)/s.count])
		detail := w.picture.detail[w.picture.index(at)]
		s.points[n] = point{int32(at.X), int32(at.Y), 1 / detail}
		s.centre = s.centre.Add(at)
		lighter += max(detail, 0)
		all += scalar.Abs(detail)
	}
	s.centre = s.centre.Div(s.count)
	return sighting{box: box, mass: s.mass, glint: lighter > glintShare*all, shape: s}
}

// keep adds a sighting in its place by mass, if it is among the largest.
func (w *level) keep(s sighting) {
	at, _ := slices.BinarySearchFunc(w.sightings, s.mass, func(other sighting, mass float32) int {
		return cmp.Compare(mass, other.mass)
	})
	if at < maxSightings {
		w.sightings = slices.Insert(w.sightings[:min(len(w.sightings), maxSightings-1)], at, s)
	}
}
