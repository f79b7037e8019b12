package cue

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/light"
)

const (
	// Blocks are judged together with those within reach cells, since a thing has flat
	// parts, and a beam of light has people in it.
	reach = 7
	// evidenceMemory is the time constant of that evidence. A cue's averages outlast a beam.
	evidenceMemory = 700 * time.Millisecond
	// Blocks are believed in full if manyThings of the evidence is of things, and not at
	// all at fewThings.
	fewThings, manyThings = 0.25, 0.55
	// Light has fallen on a block that is brighter by litLevel, in grey levels.
	litLevel = 12
)

// A Filter weakens blocks that show only light, or something on the lens.
type Filter struct {
	grid core.Grid
	// evidence is the recent foreground of each cell, as it was at the view's age then.
	evidence []evidence
	then     time.Duration
	// strong marks the latest frame's cells that have a strong block.
	strong []bool
	// believed encloses the blocks of the last frame, if none of them was in doubt.
	believed image.Rectangle
}

type evidence struct{ things, all float32 }

// NewFilter returns a filter for the blocks of a grid.
func NewFilter(grid core.Grid) *Filter {
	return &Filter{grid: grid, evidence: make([]evidence, grid.Cells()), strong: make([]bool, grid.Cells())}
}

// Apply looks at the blocks that have more than a harmless strength. However strong one
// is, if it is more doubted than believed it stays under twice that.
func (l *Filter) Apply(blocks []Reading, f *Frame, harmless float32) {
	var area image.Rectangle
	for _, b := range blocks {
		if b.Value > harmless {
			l.strong[b.Cell] = true
			area = area.Union(l.around(b.Cell))
		}
	}
	if area.Empty() {
		return
	}
	defer clear(l.strong)
	// What was surely a thing a frame ago still is, and looking is most of the cost.
	if f.Age-l.then == f.Elapsed && area.Inset(1).In(l.believed) {
		return
	}
	l.gather(f, area)
	l.believed = area
	for i := range blocks {
		if b := &blocks[i]; b.Value > harmless {
			doubt := 1 - scalar.Ramp(l.thingShare(l.around(b.Cell)), fewThings, manyThings)
			b.Value = min(b.Value, harmless/(doubt+scalar.Negligible))
			if doubt > 0 {
				l.believed = image.Rectangle{}
			}
		}
	}
}

// around returns the columns and rows within reach of a cell.
func (l *Filter) around(cell int) image.Rectangle {
	return image.Rect(-reach, -reach, reach+1,
		reach+1).Add(l.grid.Locate(cell)).Intersect(image.Rect(0, 0, l.grid.Cols, l.grid.Rows))
}

// gather adds the evidence of the strong blocks, and of any light that falls near them.
func (l *Filter) gather(f *Frame, area image.Rectangle) {
	kept := scalar.Decay((f.Age - l.then).Abs(), evidenceMemory)
	l.then = f.Age
	for cell, e := range l.evidence {
		if e.all > 0 {
			l.evidence[cell] = evidence{scalar.Flush(kept * e.things), scalar.Flush(kept * e.all)}
		}
	}
	size := l.grid.Size()
	for row := area.Min.Y; row < area.Max.Y; row++ {
		for col := area.Min.X; col < area.Max.X; col++ {
			cell := row*l.grid.Cols + col
			if !l.strong[cell] && f.Foreground[cell] == 0 {
				continue
			}
			block := l.grid.Bounds(cell)
			if !l.strong[cell] && light.Shade(f.Pix, f.Background, size.X, block) < litLevel {
				continue
			}
			e, weight := &l.evidence[cell], max(f.Foreground[cell], 1)
			if seen := light.Look(f.Pix, f.Background, size, f.Focus, block); seen == light.NoThing {
				e.all += weight
			} else if seen == light.Thing && l.strong[cell] {
				e.all += weight
				e.things += weight
			}
		}
	}
}

func (l *Filter) thingShare(area image.Rectangle) float32 {
	var total evidence
	for row := area.Min.Y; row < area.Max.Y; row++ {
		for _, e := range l.evidence[row*l.grid.Cols:][area.Min.X:area.Max.X] {
			total.things += e.things
			total.all += e.all
		}
	}
	return (total.things + scalar.Negligible) / (total.all + scalar.Negligible)
}
