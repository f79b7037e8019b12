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

	blocks []cue.Block
	usual  []flow.Observation
	pixels []uint8
}

// New returns a cue that has learned nothing.
func New(grid core.Grid, o Options) *Cue {
	return &Cue{grid: grid, method: o.Method, scorer: newScorer(grid, o.Method), learner: newLearner(grid, o)}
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

// Score implements [cue.Cue].
func (c *Cue) Score(f *cue.Frame) []cue.Block {
	c.blocks = c.blocks[:0]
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
	return c.blocks
}

// Learn implements [cue.Cue]. What the allowlist explains stays out of the sample,
// or a mark of normal could never be undone.
func (c *Cue) Learn(f *cue.Frame, events []image.Rectangle) error {
	c.usual = c.usual[:0]
	for i := range f.Observations {
		o := &f.Observations[i]
		inEvent := len(events) > 0 && slices.ContainsFunc(events, c.grid.Bounds(int(o.Cell)).Overlaps)
		if o.Weight > 0 && !inEvent && !c.scorer.allowlist.explains(i) {
			c.usual = append(c.usual, *o)
		}
	}
	baseline, err := c.learner.observe(c.frame(f, c.usual))
	if baseline != nil {
		c.scorer.adopt(baseline)
		c.refits++
	}
	return err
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
		c.scorer.adopt(baseline)
	}
	return err
}

// Refits counts the refits that have taken effect in [Cue.Learn].
func (c *Cue) Refits() int { return c.refits }

// Footage returns how much the cue has learned from.
func (c *Cue) Footage() time.Duration { return c.learner.watched }

// Progress returns how much of the warm-up is done, from 0 to 1.
func (c *Cue) Progress() float64 {
	if c.scorer.baseline != nil {
		return 1
	}
	l := c.learner
	return min(float64(l.watched)/float64(l.options.Warmup), float64(l.sample.count())/leastObservations, 0.99)
}

// Habits returns the traffic at each cell, as a share of the most, and the usual
// speed there in pixels a second. Both are nil before the first fit.
func (c *Cue) Habits() (traffic, speeds []float32) {
	if c.scorer.baseline == nil {
		return nil, nil
	}
	p := &c.scorer.baseline.Places
	for _, logSpeed := range p.Speed.Mean {
		speeds = append(speeds, max(0, float32(math.Exp(float64(logSpeed)))-flow.SpeedNoise))
	}
	return slices.Clone(p.Traffic), speeds
}

// Close stops any refit that is running.
func (c *Cue) Close() { c.learner.stop() }
