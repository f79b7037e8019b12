// Package figure finds whoever moves through a scene, in any light and at any speed.
//
// A figure has sharp detail that its place is not known to show, by more than the picture's own
// noise, and it gets somewhere. Whatever does not, such as a branch or a clock, becomes known.
package figure

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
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
	// The coarse level has half the noise, but would take moving light for a thing. So it
	// counts only where the fine one sees little.
	fine, coarse *level
	figures      []Figure
}

// New returns a watcher that reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool) *Watcher {
	reduction := 1
	if size := grid.Size(); size.X*size.Y > 3*usualPixels/2 {
		reduction = 2
	}
	return &Watcher{
		newLevel(grid, ignored, reduction), newLevel(grid, ignored, 2*reduction), make([]Figure, 0, 2*maxSightings),
	}
}

// AppendStirring appends the cells of all the latest picture's new detail, but for glints, however little it moves.
func (w *Watcher) AppendStirring(cells []image.Rectangle) []image.Rectangle {
	for i := range w.fine.sightings {
		if s := &w.fine.sightings[i]; !s.glint {
			cells = append(cells, w.fine.picture.cells(s.box))
		}
	}
	return cells
}

// Watch takes in a frame that stands for some footage. It returns the figures in it, valid until the next call.
func (w *Watcher) Watch(frame []uint8, elapsed time.Duration) []Figure {
	w.fine.picture.load(frame)
	w.coarse.picture.halve(w.fine.picture)
	w.figures = w.coarse.watch(w.figures[:0], elapsed)
	if !w.fine.picture.isNoisy() {
		w.figures = w.figures[:0]
	}
	w.figures = w.fine.watch(w.figures, elapsed)
	return w.figures
}
