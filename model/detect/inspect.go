package detect

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core/simd"
)

// Progress returns how much of the warm-up is done, from 0 to 1. A slow camera's takes at
// least a few pictures.
func (d *Detector) Progress() float64 {
	// Until a second frame shows the pace, a long history stands in for the movement that a slow camera never has.
	if !d.pace.Slow() && (d.pace.Known() || d.History() < 2*d.settings.Warmup) {
		return d.view.fitter.Progress()
	}
	const pictures = 3
	return min(1, float64(d.History())/float64(max(d.settings.Warmup, pictures*d.pace.Period)))
}

// History returns how much footage of the present view the detector has learned from.
func (d *Detector) History() time.Duration { return d.view.memory.Footage() }

// Background returns the tracker's picture of the empty scene.
func (d *Detector) Background() *image.Gray {
	return d.grid.Picture(d.view.sensor.Separator.Background())
}

// Foreground returns by how much the latest frame differs from the background,
// beyond the tracker's allowance for noise.
func (d *Detector) Foreground() *image.Gray {
	picture := image.NewGray(image.Rectangle{Max: d.grid.Size()})
	for i, e := range d.view.sensor.Separator.Sparse {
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
	// each sensitivity from 0 to 1, in even steps.
	Raised   []int
	RaisedIn time.Duration
}

// Habits returns what has been learned, or nil during the warm-up. A slow camera has no traffic.
func (d *Detector) Habits() *Habits {
	if !d.warm() {
		return nil
	}
	h := &Habits{Hours: d.view.memory.ByHour()}
	h.Raised, h.RaisedIn = d.view.memory.Raised()
	h.Traffic, h.Speed = d.view.fitter.Habits()
	if h.Traffic == nil {
		h.Traffic, h.Speed = make([]float32, d.grid.Cells()), make([]float32, d.grid.Cells())
	}
	return h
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

// Cues names those that are watching: of "motion", "coarse", "scene", "network", "dwell" and "hours", the
// ones that have seen enough. A slow camera has only "scene", "network" and "dwell".
func (d *Detector) Cues() (names []string) {
	for j := range d.reading {
		if j.account != nil && d.isWatching(j) {
			names = append(names, j.spec.Name)
		}
	}
	return names
}

// Learning names the cues that could watch at the camera's pace, and have yet to see enough.
func (d *Detector) Learning() (names []string) {
	for j := range d.reading {
		if j.account != nil && !d.isWatching(j) {
			names = append(names, j.spec.Name)
		}
	}
	return names
}

func (d *Detector) isWatching(j *judge) bool {
	return d.warm() && j.account.Known() && !j.account.Rehearsing()
}
