// Package armed is the cue of intruders, for a place where nobody should be. It has no measure for
// the memory to learn, so what is usual by day is found by night.
package armed

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
)

// strongest is the most that a reading is worth, and personValue that of someone who need get nowhere.
const strongest, personValue = 4, 2

// An intruder who rests is still flagged, so a pause means that the visit is over.
const patience = 2 * time.Second

var (
	intruder = &event.Cause{Name: "armed", Group: cue.Intruding, Patience: patience, Intrusion: true}
	// Whoever covers a camera, turns it away or dazzles it is an intruder too.
	blinding = &event.Cause{
		Name: "armed", Group: cue.Intruding, Patience: patience, Intrusion: true, Precedence: 1, Blinds: true,
	}
)

// A Cue implements [cue.Cue].
type Cue struct {
	grid     core.Grid
	readings []cue.Reading
}

// New returns the cue of a grid.
func New(grid core.Grid) *Cue { return &Cue{grid: grid} }

// Spec implements [cue.Cue].
func (*Cue) Spec() cue.Spec { return cue.Spec{Name: "armed", Guards: true} }

// Read implements [cue.Cue]. It reads the figures that touch an armed cell, and a value above 1 is one
// that has got somewhere.
func (c *Cue) Read(f *cue.Frame) []cue.Reading {
	c.readings = c.readings[:0]
	if f.Armed == nil {
		return nil
	}
	if f.Blinded {
		c.readings = append(c.readings, cue.Over(c.grid, image.Rect(0, 0, c.grid.Cols, c.grid.Rows), 0, strongest, blinding))
	}
	for _, figure := range f.Figures {
		if c.grid.Any(f.Armed, figure.Cells) {
			c.readings = append(c.readings, cue.Over(c.grid, figure.Cells, 0, min(figure.Progress, strongest), intruder))
		}
	}
	for _, cells := range f.People {
		if c.grid.Any(f.Armed, cells) {
			c.readings = append(c.readings, cue.Over(c.grid, cells, 0, personValue, intruder))
		}
	}
	return c.readings
}
