package detect

import (
	"image"
	"math"
	"slices"

	"github.com/oddcam/oddcam/core/simd"
)

// Progress returns how much of the warm-up is done, from 0 to 1. It needs both
// time and movement.
func (d *Detector) Progress() float64 {
	if d.scorer.norm != nil {
		return 1
	}
	l := d.learner
	return min(float64(l.watched)/float64(l.settings.Warmup), float64(l.sample.count())/leastObservations, 0.99)
}

// Background returns the tracker's picture of the empty scene.
func (d *Detector) Background() *image.Gray {
	picture := image.NewGray(image.Rectangle{Max: d.grid.Size()})
	_ = d.steadier.render(picture.Pix, d.foreground.tracker) // it fails only for a wrong size
	return picture
}

// Foreground returns by how much the latest frame differs from the background,
// beyond the tracker's allowance for noise.
func (d *Detector) Foreground() *image.Gray {
	picture := image.NewGray(image.Rectangle{Max: d.grid.Size()})
	for i, e := range d.foreground.sparse {
		picture.Pix[i] = max(e, simd.Bias) - min(e, simd.Bias)
	}
	return picture
}

// Habits are what is usual at each cell of the grid.
type Habits struct {
	// Traffic is how much moves there, as a share of that at the busiest cell.
	Traffic []float32
	// Speed is in the grid's pixels a second.
	Speed []float32
}

// Habits returns what the latest refit learned, or nil before the first.
func (d *Detector) Habits() *Habits {
	if d.scorer.norm == nil {
		return nil
	}
	p := &d.scorer.norm.Places
	h := &Habits{Traffic: slices.Clone(p.Traffic), Speed: make([]float32, len(p.Traffic))}
	for cell, speed := range p.Speed.Mean {
		h.Speed[cell] = max(0, float32(math.Exp(float64(speed)))-speedNoise)
	}
	return h
}

// A Stage is a part of the work on a frame.
type Stage string

// The stages, in their order. A frame that cannot be used skips the later ones.
const (
	StageHealth     Stage = "health"
	StageBackground Stage = "background"
	StageMotion     Stage = "motion"
	StageScore      Stage = "score"
	StageLearn      Stage = "learn"
)

// Trace has [Detector.Process] call done at the end of each stage, so that a
// caller with a clock can time them.
func (d *Detector) Trace(done func(Stage)) { d.done = done }
