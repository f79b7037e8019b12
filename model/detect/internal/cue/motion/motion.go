// Package motion is the cue of how things move: too fast, the wrong way, in the
// wrong place, or as too large a body.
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
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// ErrTooLittleMotion means that the footage has not shown enough to learn from.
var ErrTooLittleMotion = errors.New("too little moves in the footage to learn from")

// Name is the cue's.
const Name = "motion"

// The measures are in the order of a vector's elements.
const (
	speedMeasure = iota
	placeMeasure
	headingMeasure
	shapeMeasure
)

var causes = [...]*event.Cause{
	speedMeasure:   cue.TooFast,
	placeMeasure:   {Name: "unusual_place", Group: cue.Passing, Patience: cue.PassingPatience},
	headingMeasure: {Name: "wrong_direction", Group: cue.Passing, Patience: cue.PassingPatience},
	shapeMeasure:   cue.UnusualShape,
}

// A Cue implements [cue.Cue], and each of the interfaces that a cue may add.
type Cue struct {
	grid    core.Grid
	method  Method
	scorer  *scorer
	learner *learner
	refits  int

	readings []cue.Reading
	usual    []flow.Observation
	pixels   []uint8
}

// New returns a cue that has learned nothing.
func New(grid core.Grid, m Method) *Cue {
	return &Cue{
		grid: grid, method: m, scorer: newScorer(grid, m), learner: &learner{fitter: fitter{grid, m}, sample: newSample()},
	}
}

// Spec implements [cue.Cue]. The sample holds minutes, so it may lack a door that is used
// twice a day. The memory has that.
func (*Cue) Spec() cue.Spec {
	spec := cue.Spec{Name: Name, Moving: true, Filtered: true}
	for _, c := range causes {
		spec.Measures = append(spec.Measures, memory.Measure{Name: c.Name, Least: 1, Margin: 1.25, Fewest: 3, Most: 3})
	}
	return spec
}

// Schedule implements [cue.Fitter].
func (c *Cue) Schedule(warmup, period time.Duration, live bool) {
	c.learner.options = options{warmup, period, live}
}

// Read implements [cue.Cue].
func (c *Cue) Read(f *cue.Frame) []cue.Reading {
	b := c.scorer.baseline
	if b == nil {
		return nil
	}
	c.readings = c.readings[:0]
	level := b.Tail.level()
	for i, strength := range c.scorer.score(c.frame(f, f.Observations)) {
		o, measure := &f.Observations[i], c.scorer.measure(i)
		r := cue.At(c.grid, int(o.Cell), measure, strength/level, causes[measure])
		r.LogSpeed = o.LogSpeed() - b.Places.Speed.Mean[o.Cell]
		c.readings = append(c.readings, r)
	}
	if b.Excuse != nil {
		f.Excused = c.scorer.allowlist.near
	}
	return c.readings
}

// Learn implements [cue.Learner]. What the allowlist explains stays out of the sample,
// or a mark of normal could never be undone.
func (c *Cue) Learn(f *cue.Frame, events []image.Rectangle) error {
	if c.vacant() {
		events = nil // all movement is one
	}
	c.usual = c.usual[:0]
	for i := range f.Observations {
		o := &f.Observations[i]
		inEvent := len(events) > 0 && slices.ContainsFunc(events, c.grid.Bounds(int(o.Cell)).Overlaps)
		if o.Weight > 0 && !inEvent && !c.scorer.allowlist.explains(i) {
			c.usual = append(c.usual, *o)
		}
	}
	baseline, err := c.learner.observe(c.frame(f, c.usual), c.scorer.baseline)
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

// frame returns some of f's observations as the scorer needs them, valid until the next call.
func (c *Cue) frame(f *cue.Frame, observations []flow.Observation) flow.Frame {
	c.pixels = c.pixels[:0]
	if c.method.Descriptor.needsPixels {
		c.pixels = appendPixels(c.pixels, observations, c.grid, f.Pix)
	}
	return flow.Frame{Observations: observations, Elapsed: f.Elapsed, Pixels: c.pixels}
}

// Interrupt implements [cue.Follower].
func (c *Cue) Interrupt() {
	c.scorer.reset()
	c.learner.cut()
}

// Keep implements [cue.Markable]. An event's movement is all that it needs.
func (*Cue) Keep() []byte { return nil }

// Trust implements [cue.Markable]. If the baseline is of other marks, the next frame starts a refit.
func (c *Cue) Trust(marks []cue.Mark) {
	var trusted []*flow.Segment
	for _, m := range marks {
		trusted = append(trusted, m.Movement)
	}
	c.learner.trust(trusted, c.scorer.baseline)
}

// Refit implements [cue.Fitter].
func (c *Cue) Refit(ctx context.Context) error {
	baseline, err := c.learner.fitNow(ctx)
	if err == nil {
		c.adopt(baseline)
	}
	return err
}

// Refits implements [cue.Fitter].
func (c *Cue) Refits() int { return c.refits }

// Progress implements [cue.Fitter].
func (c *Cue) Progress() float64 {
	if c.scorer.baseline != nil {
		return 1
	}
	l := c.learner
	return min(float64(l.watched)/float64(l.options.warmup), 0.99)
}

// Habits implements [cue.Fitter].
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

// Close implements [cue.Fitter].
func (c *Cue) Close() { c.learner.stop() }
