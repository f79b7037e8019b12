// Package coarse is the cue of large things, such as people close to the camera, of
// whom a block shows only a flat inside or a scrap of outline.
//
// It pools the moving foreground over several blocks each way, and measures its mass and
// its speed as a whole.
package coarse

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// Name is the cue's.
const Name = "coarse"

const (
	// smoothing is the time constant of the measures, and they are gone after diedAway.
	smoothing, diedAway = 350 * time.Millisecond, 4 * time.Second
	// Speed counts in full only for things of nearMass, since the motion cue measures small
	// things better. Nothing under leastMass is read.
	leastMass, nearMass = 2, 16
)

// The measures.
const (
	mass = iota
	speed
)

// The least mass is about that of two distant walkers, and the least speed is in pixels a second.
var measures = []memory.Measure{
	mass:  measure("mass", 13, 1.9, 0),
	speed: measure("speed", 60, 1.1, 0.25),
}

// measure returns one that most things come near the limit of, and that nothing is known of
// before a camera has seen some.
func measure(name string, least, margin, share float32) memory.Measure {
	return memory.Measure{
		Name: name, Least: least, Margin: margin, Slack: true, Share: share, Steepness: 2,
		Fewest: 3, Most: 3, Needs: time.Minute, Trusting: 72 * time.Hour,
	}
}

// A Cue implements [cue.Cue] and [cue.Follower].
type Cue struct {
	grid  core.Grid
	mass  massMeter
	speed speedMeter
	// idle is how long nothing has moved.
	idle     time.Duration
	cells    []int
	readings []cue.Reading
}

// New returns the cue of a grid.
func New(grid core.Grid) *Cue {
	return &Cue{
		grid: grid, mass: newMassMeter(grid), speed: newSpeedMeter(grid),
		cells: make([]int, 0, grid.Cells()), readings: make([]cue.Reading, 0, grid.Cells()),
	}
}

// Spec implements [cue.Cue].
func (*Cue) Spec() cue.Spec {
	return cue.Spec{Name: Name, Measures: measures, Moving: true, Filtered: true}
}

// Read implements [cue.Cue].
func (c *Cue) Read(f *cue.Frame) []cue.Reading {
	c.readings = c.readings[:0]
	c.idle += f.Elapsed
	if len(f.Observations) > 0 {
		c.idle = 0
	}
	if c.idle > diedAway {
		return nil
	}
	kept := scalar.Decay(f.Elapsed, smoothing)
	c.cells = c.mass.measure(c.cells[:0], f, kept)
	c.speed.measure(f, kept)
	for _, cell := range c.cells {
		m := c.mass.means[c.mass.placeOf[cell]]
		if m < leastMass || (f.Excused != nil && f.Excused[cell]) {
			continue
		}
		c.readings = append(c.readings, cue.At(c.grid, cell, mass, m, cue.UnusualShape))
		if s := scalar.Ramp(m, nearMass/2, nearMass) * c.speed.speeds[c.speed.placeOf[cell]]; s > 0 {
			c.readings = append(c.readings, cue.At(c.grid, cell, speed, s, cue.TooFast))
		}
	}
	return c.readings
}

// Interrupt implements [cue.Follower].
func (c *Cue) Interrupt() {
	clear(c.mass.means)
	for _, p := range c.speed.pools() {
		clear(p.means)
	}
}
