// Package hours is the cue of the time of day: activity that is usual at some hours,
// at one when there has been none.
package hours

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// Name is the cue's.
const Name = "hours"

const (
	// The picture is divided into zoneCols×zoneRows zones.
	zoneCols, zoneRows = 4, 3
	// activityMemory is the time constant of a zone's activity.
	activityMemory = 20 * time.Second
)

// In a place that is in use, people do not keep to the same parts, nor to the same pace. The margin
// cannot be wider, since someone who sits at a desk stirs only about four times as much as a sleeper.
var measure = memory.Measure{Name: "activity", Least: 0.03, Margin: 3.5, Share: 0.25, Fewest: 1, Most: 2, ByHour: true}

// A visit by night has its pauses.
var unusualTime = &event.Cause{
	Name: "unusual_time", Group: cue.Timely, Patience: 10 * time.Minute, Everywhere: true,
}

// An activity is the recent mean share of each zone's blocks that move.
type activity [zoneCols * zoneRows]float32

// A Cue implements [cue.Cue].
type Cue struct {
	grid     core.Grid
	activity activity
	readings []cue.Reading
}

// New returns the cue of a grid.
func New(grid core.Grid) *Cue {
	return &Cue{grid: grid, readings: make([]cue.Reading, 0, grid.Cells())}
}

// Spec implements [cue.Cue].
func (*Cue) Spec() cue.Spec {
	return cue.Spec{Name: Name, Measures: []memory.Measure{measure}, Moving: true, Hold: 0.5}
}

// Read implements [cue.Cue]. Each moving block has the activity of its zone.
func (c *Cue) Read(f *cue.Frame) []cue.Reading {
	kept := scalar.Decay(f.Elapsed, activityMemory)
	for zone, a := range c.activity {
		c.activity[zone] = scalar.Flush(kept * a)
	}
	share := (1 - kept) * float32(len(c.activity)) / float32(c.grid.Cells())
	for i := range f.Observations {
		o := &f.Observations[i]
		c.activity[zoneOf(c.grid, int(o.Cell))] += share * o.Mass()
	}
	c.readings = c.readings[:0]
	for i := range f.Observations {
		cell := int(f.Observations[i].Cell)
		c.readings = append(c.readings, cue.At(c.grid, cell, 0, c.activity[zoneOf(c.grid, cell)], unusualTime))
	}
	return c.readings
}

func zoneOf(grid core.Grid, cell int) int {
	at := grid.Locate(cell)
	return at.Y*zoneRows/grid.Rows*zoneCols + at.X*zoneCols/grid.Cols
}
