// Package change finds things that have come into the picture and stay, and things that have
// gone from it. It keeps a longer memory of the scene than the tracker, which soon takes
// whatever stays for background.
//
// It compares a small picture with a reference, in logarithms, where a change of exposure
// is one number. Each connected patch that differs is then a thing or only light.
package change

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/light"
	"github.com/oddcam/oddcam/model/detect/internal/sense/patch"
)

const (
	cellSide = core.BlockSide / 2
	// period is about how often video is checked.
	period = time.Second
	// A pixel has changed when its logarithm is changed from the reference's.
	changed = 0.15
	// When relitShare of the pixels change at once, it is the light that has.
	relitShare = 0.4
	// What becomes as bright as lampLevel, or stops being, while the light changes by switchedGain, is a lamp.
	lampLevel, switchedGain = 200, 0.03
	// drift is the time constant with which the reference follows what has not changed.
	drift = 8 * time.Second
	// After a gap of longestGap, nothing is taken to have just come or gone.
	longestGap = 2 * time.Hour
)

// A Thing is a patch of the picture that has changed by more than its light.
type Thing struct {
	// Cells are the columns and rows that enclose it.
	Cells image.Rectangle
	// Clarity grows with its size, and with how clearly it has an outline of its own. It is at most fullStep.
	Clarity float32
	// Gone says that the outline is the reference's: something was there, for Before.
	Gone   bool
	Before time.Duration
	// Stay is how long ago it changed.
	Stay time.Duration
}

// A Watcher follows one view. Its planes have half the frame's pixels each way.
type Watcher struct {
	grid    core.Grid
	ignored []bool
	size    image.Point
	// reference is the scene with no thing in it. Picture is the latest that was checked,
	// and last the one before.
	reference, picture, last []float32
	// stays holds how many seconds each pixel has differed from the reference.
	stays []float32
	// firstMissing is how clearly its patch was a removal when it first did, on a slow camera.
	firstMissing []float32
	// settled is the view's age when each cell last had a thing become part of the scene.
	settled []time.Duration
	// known says that there is a reference, and broken that it may be of another time.
	known, broken bool
	// checked is the view's age at the last check, and waited the footage since.
	checked, waited time.Duration
	checks          int

	things      []Thing
	halved      *image.Gray
	shrinker    core.Shrinker
	differences []float32
	patches     *patch.Finder
	// near marks the pixels round the things.
	near []bool
}

// New returns a watcher that reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool) *Watcher {
	size := grid.Size().Div(2)
	plane := func() []float32 { return make([]float32, size.X*size.Y) }
	return &Watcher{
		grid: grid, ignored: ignored, size: size, reference: plane(), picture: plane(), last: plane(), stays: plane(),
		firstMissing: plane(),
		settled:      make([]time.Duration, grid.Cells()), broken: true,
		things: make([]Thing, 0, maxThings), differences: plane()[:0],
		halved: image.NewGray(image.Rectangle{Max: size}), patches: patch.NewFinder(size, 0),
		near: make([]bool, size.X*size.Y),
	}
}

// Break says that the next picture may be of any time.
func (w *Watcher) Break() { w.broken = true }

// Watch takes in a frame that stands for some footage, at the view's age. It returns the
// things in it, valid until the next call. One does not settle until well after the wait of its cell, if there are any.
func (w *Watcher) Watch(pix []uint8, elapsed, age time.Duration, slow bool, waits []time.Duration) []Thing {
	// Checks are up to 0.3 s early or late, or a regular traffic could seem to stand still.
	skew := period * time.Duration(w.checks*3%7-3) / 10
	w.waited += elapsed
	if w.waited < period+skew && !w.broken {
		return w.things
	}
	w.load(pix)
	w.things = w.things[:0]
	if w.broken || age-w.checked > longestGap {
		w.resume(age)
	} else {
		w.compare(slow)
		w.findThings(age, slow, waits)
		w.follow(slow)
	}
	w.checked, w.waited = age, 0
	w.checks++
	return w.things
}

func (w *Watcher) load(pix []uint8) {
	w.picture, w.last = w.last, w.picture
	w.shrinker.Shrink(w.halved, w.grid.Picture(pix))
	for i, level := range w.halved.Pix {
		w.picture[i] = light.Logarithms[level]
	}
}

// gain returns by how much most of the picture is brighter than the reference.
func (w *Watcher) gain() float32 {
	const samples = 200
	w.differences = w.differences[:0]
	for i := 0; i < len(w.picture); i += len(w.picture)/samples | 1 {
		if !w.ignored[w.cell(i)] {
			w.differences = append(w.differences, w.picture[i]-w.reference[i])
		}
	}
	return core.Quantile(w.differences, 0.5)
}

func (w *Watcher) cell(pixel int) int {
	return pixel/w.size.X/cellSide*w.grid.Cols + pixel%w.size.X/cellSide
}

// resume makes the picture the reference. What it still shows keeps its age.
func (w *Watcher) resume(age time.Duration) {
	gain := w.gain()
	for i, level := range w.picture {
		if !w.known || scalar.Abs(level-w.reference[i]-gain) > 2*changed {
			w.settled[w.cell(i)] = age
		}
	}
	copy(w.reference, w.picture)
	clear(w.stays)
	w.known, w.broken = true, false
}

// compare times each pixel that differs from the reference. In video, one that also differs
// from the last picture has something passing, or in front.
func (w *Watcher) compare(slow bool) {
	gain, seconds := w.gain(), float32(w.waited.Seconds())
	picture, last, reference := w.picture[:len(w.stays)], w.last[:len(w.stays)], w.reference[:len(w.stays)]
	var fresh int
	for i, stay := range w.stays {
		reference[i] += gain
		switch {
		case scalar.Abs(picture[i]-reference[i]) < changed || w.ignored[w.cell(i)]:
			w.stays[i] = 0
		case slow || scalar.Abs(picture[i]-last[i]-gain) < changed:
			w.stays[i] += seconds
			if stay == 0 {
				fresh++
			}
		default:
			w.stays[i] = max(0, stay-seconds/2)
		}
	}
	isRelit := float64(fresh) >= relitShare*float64(len(w.stays))
	if !isRelit && scalar.Abs(gain) < switchedGain {
		return
	}
	for i, stay := range w.stays {
		isLamp := max(picture[i], reference[i]-gain) >= light.Logarithms[lampLevel]
		if stay <= seconds && (isRelit || isLamp) {
			w.absorb(i)
		}
	}
}

// follow has the reference drift with the picture, but for round the things. There it would
// give a soft patch an outline.
func (w *Watcher) follow(slow bool) {
	share := 1 - scalar.Decay(w.waited, drift)
	clear(w.near)
	for _, t := range w.things {
		near := image.Rectangle{t.Cells.Min.Mul(cellSide),
			t.Cells.Max.Mul(cellSide)}.Inset(-2).Intersect(image.Rectangle{Max: w.size})
		for y := near.Min.Y; y < near.Max.Y; y++ {
			for i := y*w.size.X + near.Min.X; i < y*w.size.X+near.Max.X; i++ {
				w.near[i] = true
			}
		}
	}
	picture, reference, near := w.picture[:len(w.stays)], w.reference[:len(w.stays)], w.near[:len(w.stays)]
	for i, stay := range w.stays {
		// In video, what differs and does not stay is passing.
		if difference := picture[i] - reference[i]; stay == 0 && !near[i] && (slow || scalar.Abs(difference) < changed) {
			reference[i] += share * difference
		}
	}
}

// absorb makes a pixel part of the scene.
func (w *Watcher) absorb(pixel int) { w.reference[pixel], w.stays[pixel] = w.picture[pixel], 0 }

// add keeps the clearest things.
func (w *Watcher) add(t Thing) {
	if len(w.things) < maxThings {
		w.things = append(w.things, t)
	} else if at := slices.IndexFunc(w.things, func(other Thing) bool { return other.Clarity < t.Clarity }); at >= 0 {
		w.things[at] = t
	}
}
