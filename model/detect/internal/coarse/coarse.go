// Package coarse is the cue of large things, such as people close to the camera, of
// whom a block shows only a flat inside or a scrap of outline.
//
// It pools the moving foreground over several blocks each way, and measures its mass and
// its speed as a whole. Each place learns the most of either that passes there.
package coarse

import (
	"errors"
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	// smoothing is the time constant of the measures, and they are gone after diedAway.
	smoothing, diedAway = 350 * time.Millisecond, 4 * time.Second
	// leastFootage is how much it takes to show what passes.
	leastFootage = time.Minute

	// Mass and speed give each place its allowance: see [ceiling]. The least mass is about that of
	// a distant walker, and the least speed is in pixels a second.
	leastMass, massShare   = 7, 0.1
	leastSpeed, speedShare = 60, 0.3
	// A measure over its ceiling and allowance has no strength up to the first of these,
	// and a strength of one at the second.
	usualMass, tooLarge = 1.3, 1.9
	usualSpeed, tooFast = 0.8, 1.1
	// A strength under one is squared, and one under leastStrength dropped, so that what
	// is merely on the large side ranks below a cyclist.
	leastStrength = 0.75
	// Speed counts in full only for things of nearMass. The motion cue measures others better.
	nearMass = 16
)

// tail puts the default threshold at a strength of one.
var tail = rarity.Tail{Start: 0.17, Scale: 0.13}

// Motion is what the cue needs to know of the motion cue.
type Motion interface {
	// Tail is nil during the warm-up, in which all is taken for usual.
	Tail() *rarity.Tail
	// Excuses reports whether a cell of the latest frame is at something that was marked normal.
	Excuses(cell int) bool
}

// A Cue implements [cue.Cue] and [cue.Markable].
type Cue struct {
	motion Motion
	mass   massMeter
	speed  speedMeter
	saved  saved
	// kept is of the latest event, and trusted of all that were marked normal.
	kept, trusted peaks

	// idle is how long nothing has moved.
	idle   time.Duration
	cells  []int
	blocks []cue.Block
}

// saved is what the cue has learned. Its field names are stored.
type saved struct {
	Mass, Speed ceiling
	Footage     time.Duration
}

// New returns a cue that has learned nothing. It scores each frame after motion does.
func New(grid core.Grid, motion Motion) *Cue {
	c := &Cue{
		motion: motion, mass: newMassMeter(grid), speed: newSpeedMeter(grid),
		cells: make([]int, 0, grid.Cells()), blocks: make([]cue.Block, 0, grid.Cells()),
	}
	c.saved = saved{Mass: newCeiling(c.mass.layout, leastMass, massShare), Speed: newCeiling(c.speed.layout, leastSpeed, speedShare)}
	c.kept, c.trusted = c.newPeaks(), c.newPeaks()
	return c
}

// Tail implements [cue.Cue].
func (c *Cue) Tail() *rarity.Tail {
	if c.saved.Footage < leastFootage || c.motion.Tail() == nil {
		return nil
	}
	return &tail
}

// Score implements [cue.Cue].
func (c *Cue) Score(f *cue.Frame) []cue.Block {
	c.blocks = c.blocks[:0]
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
		if c.mass.means[c.mass.placeOf[cell]] < leastMass {
			continue // as for most cells
		}
		if b := c.block(cell); b.Strength > leastStrength && !c.motion.Excuses(cell) {
			b.Strength *= min(b.Strength, 1)
			c.blocks = append(c.blocks, b)
		}
	}
	return c.blocks
}

func (c *Cue) block(cell int) cue.Block {
	large := (c.saved.Mass.ratio(c.mass.placeOf[cell], c.mass.means, c.trusted.Mass) - usualMass) / (tooLarge - usualMass)
	speed := c.saved.Speed.ratio(c.speed.placeOf[cell], c.speed.speeds, c.trusted.Speed)
	near := scalar.Ramp(c.mass.means[c.mass.placeOf[cell]], nearMass/2, nearMass)
	if fast := (near*speed - usualSpeed) / (tooFast - usualSpeed); fast > large {
		// The allowance is taken back out of the ratio that people are told.
		return cue.Block{Cell: cell, Strength: fast, Cause: cue.TooFast, LogSpeedRatio: scalar.RoughLog(speed*(1+speedShare) + scalar.Negligible)}
	}
	return cue.Block{Cell: cell, Strength: large, Cause: cue.UnusualShape}
}

// Learn implements [cue.Cue].
func (c *Cue) Learn(f *cue.Frame, events []image.Rectangle) error {
	s := &c.saved
	trusting := c.Tail() == nil
	if len(events) == 0 && c.idle <= liveFor {
		s.Mass.note(c.mass.means, trusting)
		s.Speed.note(c.speed.speeds, trusting)
	}
	if s.Footage%period+f.Elapsed >= period {
		s.Mass.advance()
		s.Speed.advance()
	}
	s.Footage += f.Elapsed
	return nil
}

// Interrupt implements [cue.Cue].
func (c *Cue) Interrupt() {
	clear(c.mass.means)
	for _, p := range c.speed.pools() {
		clear(p.means)
	}
}

const sectionVersion = 1

// Save implements [section.Part].
func (c *Cue) Save() []byte { return section.Encode(sectionVersion, c.saved) }

// Restore implements [section.Part].
func (c *Cue) Restore(data []byte) error {
	s := &c.saved
	if _, err := section.Decode(data, sectionVersion, s); err != nil {
		return err
	}
	if !s.Mass.valid(len(c.mass.means)) || !s.Speed.valid(len(c.speed.speeds)) {
		return errors.New("the ceilings are out of range")
	}
	s.Mass.allow()
	s.Speed.allow()
	return nil
}
