package detect

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/detect/internal/hours"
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
	// Hours has the mean activity in each hour of the day, as a share of the busiest one's. It is
	// −1 for an hour that has not been watched.
	Hours []float32
	// Raised is about how many events the latest RaisedIn of footage, up to a week, would have had at
	// each sensitivity from 0 to 1, in even steps. It counts at most one of each cue in 20 minutes.
	Raised   []int
	RaisedIn time.Duration
}

// Habits returns what the latest refit learned, or nil before the first.
func (d *Detector) Habits() *Habits {
	traffic, speed := d.view.motion.Habits()
	if traffic == nil {
		return nil
	}
	const steps, week = 20, 7 * 24 * time.Hour
	habits := &Habits{Traffic: traffic, Speed: speed, Raised: make([]int, steps+1)}
	for _, j := range d.view.cues {
		if cue, ok := j.Cue.(*hours.Cue); ok {
			habits.Hours = cue.ByHour()
		}
		tail := j.Tail()
		if tail == nil || j.record.Length() < j.silentFor {
			continue
		}
		habits.RaisedIn = max(habits.RaisedIn, min(j.record.Length(), week))
		for step := range habits.Raised {
			habits.Raised[step] += j.record.PeaksOver(j.record.Threshold(*tail, j.perDay, float64(step)/steps), week)
		}
	}
	return habits
}

// A Stage is a part of the work on a frame: "health", "background", "motion", "score"
// and "learn", in that order. A frame that cannot be used skips the later ones.
type Stage string

const (
	stageHealth     Stage = "health"
	stageBackground Stage = "background"
	stageMotion     Stage = "motion"
	stageScore      Stage = "score"
	stageLearn      Stage = "learn"
)

// Trace has [Detector.Process] call done at the end of each stage, so that a
// caller with a clock can time them.
func (d *Detector) Trace(done func(Stage)) { d.done = done }

// Cues names those that are watching now. The others are still learning, or need movement
// that a slow camera cannot show.
func (d *Detector) Cues() (names []string) {
	for _, j := range d.view.cues {
		if j.Tail() != nil && j.record.Length() >= j.silentFor {
			names = append(names, j.name)
		}
	}
	return names
}
