package motion

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// What has reached a strength at a place on recurrences occasions is usual there.
	recurrences = 3
	// recurrenceMemory is the time constant with which those strengths fade.
	recurrenceMemory = 45 * 24 * time.Hour
	// blockCauses is the number of causes that a block can have.
	blockCauses = int(cue.StaysTooLong) + 1
	// recurrenceMargin is by how much a usual strength must be passed.
	recurrenceMargin = 1.25
	// recurrenceReach is how far it holds, in cells.
	recurrenceReach = 2
)

// A recurrence is the long memory of movement. The sample holds minutes, so it may
// lack a door that is used twice a day. This keeps, for each cell and cause, the
// highest strengths of separate occasions. Its field names are stored.
type recurrence struct {
	// Highest holds those of past occasions, in falling order, and Present that of this one.
	Highest [][recurrences]float32
	Present []float32
	// Began is the view's age at the start of this occasion.
	Began time.Duration
}

func newRecurrence(grid core.Grid) *recurrence {
	size := grid.Cells() * blockCauses
	return &recurrence{Highest: make([][recurrences]float32, size), Present: make([]float32, size)}
}

// discount notes the strengths of blocks, and scales them down so that what is usual
// at each place stays under the threshold for moving, or for staying.
func (r *recurrence) discount(blocks []cue.Block, moving, staying float32) {
	for i := range blocks {
		b := &blocks[i]
		at, threshold := b.Cell*blockCauses+int(b.Cause), moving
		if b.Cause == cue.StaysTooLong {
			threshold = staying
		}
		if recurrenceMargin*b.Strength > threshold {
			r.Present[at] = max(r.Present[at], b.Strength)
		}
		if usual := recurrenceMargin * r.Highest[at][recurrences-1]; usual > threshold {
			b.Strength *= threshold / usual
		}
	}
}

// advance ends the present occasion if it is over.
func (r *recurrence) advance(grid core.Grid, age time.Duration) {
	if age-r.Began < cue.OccasionGap {
		return
	}
	r.Began = age
	kept := scalar.Decay(cue.OccasionGap, recurrenceMemory)
	for at := range r.Highest {
		highest, strength := &r.Highest[at], r.nearby(grid, at/blockCauses, at%blockCauses)
		for i := range highest {
			faded := scalar.Flush(kept * highest[i])
			highest[i], strength = max(faded, strength), min(faded, strength)
		}
	}
	clear(r.Present)
}

// nearby returns the present occasion's highest strength around a cell.
func (r *recurrence) nearby(grid core.Grid, cell, cause int) (strength float32) {
	at := grid.Locate(cell)
	for row := at.Y - recurrenceReach; row <= at.Y+recurrenceReach; row++ {
		for col := at.X - recurrenceReach; col <= at.X+recurrenceReach; col++ {
			if near, ok := grid.Cell(col, row); ok {
				strength = max(strength, r.Present[near*blockCauses+cause])
			}
		}
	}
	return strength
}

func (r *recurrence) valid(cells int) bool {
	return len(r.Highest) == cells*blockCauses && len(r.Present) == len(r.Highest) && core.InRange(r.Present) &&
		!slices.ContainsFunc(r.Highest, func(h [recurrences]float32) bool { return !core.InRange(h[:]) })
}
