// Package motion is the cue of how things move: too fast, the wrong way, in the
// wrong place, as too large a body, or not at all.
//
// Each moving block gets a vector, which is coded against a small dictionary. The
// outlier step on the graph of blocks then gives its strength. Beside the frame
// path, a learner keeps a bounded sample of movement and refits the [Baseline] to it.
package motion

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
)

// ErrTooLittleMotion means that the footage has not shown enough to learn from.
var ErrTooLittleMotion = errors.New("too little moves in the footage to learn from")

// Options configure a [Cue]. The settings of package detect describe the first three.
type Options struct {
	Warmup, RefitPeriod time.Duration
	Live                bool
	Method              Method
}

// A Cue implements [cue.Cue].
type Cue struct {
	grid    core.Grid
	method  Method
	scorer  *scorer
	learner *learner
	refits  int
	// recurrence is nil if the method has no long memory.
	recurrence *recurrence
	usage      usage

	blocks, stays []cue.Block
	usual         []flow.Observation
	pixels        []uint8
}

// New returns a cue that has learned nothing.
func New(grid core.Grid, o Options) *Cue {
	c := &Cue{grid: grid, method: o.Method, scorer: newScorer(grid, o.Method), learner: newLearner(grid, o)}
	if o.Method.LongMemory {
		c.recurrence = newRecurrence(grid)
	}
	return c
}

// Adjust changes the options, but for the method.
func (c *Cue) Adjust(o Options) { c.learner.options = o }

// Tail implements [cue.Cue].
func (c *Cue) Tail() *rarity.Tail {
	if c.scorer.baseline == nil {
		return nil
	}
	return &c.scorer.baseline.Tail
}

// Score implements [cue.Cue]. It leaves out the blocks of [Cue.Stays].
func (c *Cue) Score(f *cue.Frame) []cue.Block {
	c.blocks, c.stays = c.blocks[:0], c.stays[:0]
	if c.scorer.baseline == nil {
		return nil
	}
	usualSpeeds := c.scorer.baseline.Places.Speed.Mean
	for i, strength := range c.scorer.score(c.frame(f, f.Observations)) {
		o := &f.Observations[i]
		c.blocks = append(c.blocks, cue.Block{
			Cell: int(o.Cell), Strength: strength, Cause: c.scorer.cause(i), LogSpeedRatio: o.LogSpeed() - usualSpeeds[o.Cell],
		})
	}
	if c.recurrence != nil {
		c.recurrence.advance(c.grid, f.Age)
		c.recurrence.discount(c.blocks, c.Tail().Level(rarity.DefaultSensitivity), stayTail.Level(rarity.DefaultSensitivity))
	}
	c.blocks = slices.DeleteFunc(c.blocks, func(b cue.Block) bool {
		if b.Cause == cue.StaysTooLong {
			c.stays = append(c.stays, b)
		}
		return b.Cause == cue.StaysTooLong
	})
	return c.blocks
}

// Excuses reports whether a cell of the latest frame is at something that was marked normal.
func (c *Cue) Excuses(cell int) bool {
	return c.scorer.allowlist.allowlist != nil && c.scorer.allowlist.near[cell]
}

// stayTail lets one block that has long overstayed pass the default threshold, however
// lively the movement in the scene is.
var stayTail = rarity.Tail{Start: 0.1, Scale: 0.14}

// StayTail is Tail for the blocks of [Cue.Stays].
func (c *Cue) StayTail() *rarity.Tail {
	if c.Tail() == nil {
		return nil
	}
	return &stayTail
}

// Stays returns the latest frame's blocks that are unusual mainly for not moving.
func (c *Cue) Stays() []cue.Block { return c.stays }

// Learn implements [cue.Cue]. What the allowlist explains stays out of the sample,
// or a mark of normal could never be undone.
func (c *Cue) Learn(f *cue.Frame, events []image.Rectangle) error {
	if c.vacant() && !c.usage.InUse {
		c.awaitUse(f, len(events) > 0)
		return nil
	} else if c.vacant() {
		events = nil // this is the warm-up, in which all movement is an event
	}
	c.usual = c.usual[:0]
	for i := range f.Observations {
		o := &f.Observations[i]
		inEvent := len(events) > 0 && slices.ContainsFunc(events, c.grid.Bounds(int(o.Cell)).Overlaps)
		if o.Weight > 0 && !inEvent && !c.scorer.allowlist.explains(i) {
			c.usual = append(c.usual, *o)
		}
	}
	baseline, err := c.learner.observe(c.frame(f, c.usual))
	if baseline == nil && c.scorer.baseline == nil && c.learner.sawTooLittle() {
		baseline = c.learner.fitVacant()
	}
	if baseline != nil {
		c.adopt(baseline)
	}
	return err
}

func (c *Cue) adopt(b *Baseline) {
	c.scorer.adopt(b)
	c.refits++
}

func (c *Cue) vacant() bool { return c.scorer.baseline != nil && c.scorer.baseline.Vacant }

// awaitUse watches a vacant place, and starts the warm-up again once it is in use.
func (c *Cue) awaitUse(f *cue.Frame, visited bool) {
	l := c.learner
	l.watched += f.Elapsed
	if l.stale {
		c.adopt(l.fitVacant())
	}
	moving := slices.ContainsFunc(f.Observations, func(o flow.Observation) bool { return o.Weight > 0 })
	c.usage.observe(moving, visited, f.Elapsed)
	l.due = l.watched + min(l.options.Warmup, leastVacant)
}

// frame returns some of f's observations as the scorer needs them, valid until the next call.
func (c *Cue) frame(f *cue.Frame, observations []flow.Observation) flow.Frame {
	c.pixels = c.pixels[:0]
	if c.method.Descriptor.needsPixels {
		c.pixels = appendPixels(c.pixels, observations, c.grid, f.Pix)
	}
	return flow.Frame{Observations: observations, Elapsed: f.Elapsed, Pixels: c.pixels}
}

// Interrupt implements [cue.Cue].
func (c *Cue) Interrupt() {
	c.scorer.reset()
	c.learner.cut()
}

// Trust replaces the segments that were marked normal. If the baseline is of
// others, the next frame starts a refit.
func (c *Cue) Trust(trusted []*flow.Segment) { c.learner.trust(trusted, c.scorer.baseline) }

// Refit fits the sample at once, whether or not a refit is due.
func (c *Cue) Refit(ctx context.Context) error {
	baseline, err := c.learner.fitNow(ctx)
	if err == nil {
		c.adopt(baseline)
	}
	return err
}

// Refits counts the refits that have taken effect.
func (c *Cue) Refits() int { return c.refits }

// Footage returns how much the cue has learned from.
func (c *Cue) Footage() time.Duration { return c.learner.watched }

// Progress returns how much of the warm-up is done, from 0 to 1.
func (c *Cue) Progress() float64 {
	if c.scorer.baseline != nil {
		return 1
	}
	l := c.learner
	return min(float64(l.watched)/float64(l.options.Warmup), 0.99)
}

// Habits returns the traffic at each cell, as a share of the most, and the usual
// speed there in pixels a second. Both are nil before the first fit.
func (c *Cue) Habits() (traffic, speeds []float32) {
	if c.scorer.baseline == nil {
		return nil, nil
	}
	p := &c.scorer.baseline.Places
	speeds = make([]float32, len(p.Traffic))
	for cell, logSpeed := range p.Speed.Mean {
		if !c.vacant() {
			speeds[cell] = max(0, float32(math.Exp(float64(logSpeed)))-flow.SpeedNoise)
		}
	}
	return slices.Clone(p.Traffic), speeds
}

// Close stops any refit that is running.
func (c *Cue) Close() { c.learner.stop() }
