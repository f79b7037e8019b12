package detect

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core/simd"
)

// Progress returns how much of the warm-up is done, from 0 to 1.
func (d *Detector) Progress() float64 { return d.view.motion.Progress() }

// History returns how much footage of the present view the detector has learned from.
func (d *Detector) History() time.Duration { return d.view.motion.Footage() }

// Background returns the tracker's picture of the empty scene.
func (d *Detector) Background() *image.Gray {
	size := d.grid.Size()
	return &image.Gray{Pix: d.view.foreground.Background(), Stride: size.X, Rect: image.Rectangle{Max: size}}
}

// Foreground returns by how much the latest frame differs from the background,
// beyond the tracker's allowance for noise.
func (d *Detector) Foreground() *image.Gray {
	picture := image.NewGray(image.Rectangle{Max: d.grid.Size()})
	for i, e := range d.view.foreground.Sparse {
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
	traffic, speed := d.view.motion.Habits()
	if traffic == nil {
		return nil
	}
	return &Habits{Traffic: traffic, Speed: speed}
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
