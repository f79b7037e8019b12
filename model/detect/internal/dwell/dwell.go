// Package dwell times things that come into the picture and remain, such as a left
// bag or someone who stands about.
package dwell

import (
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/internal/raster"
)

const blockPixels = core.BlockSide * core.BlockSide

const (
	// stayInterval is how often the picture is checked for things that stay.
	stayInterval = time.Second
	// Anything may stay for leastLimit. After longestStay it is part of the scene.
	leastLimit, longestStay = 25 * time.Second, 10 * time.Minute
	// limitMemory is the time constant with which a place forgets its stays.
	limitMemory = 48 * time.Hour

	// A block has changed when its pixels differ by changedLevel on average.
	changedLevel = 16
	// When relitShare of the blocks change by light alone, whatever came within
	// relitWithin is a lamp or a shadow.
	relitShare, relitWithin = 0.2, 5 * time.Second
)

// A Timer keeps a longer memory of the scene than the tracker, which soon takes
// whatever stays for background.
type Timer struct {
	grid    core.Grid
	ignored []bool
	// scene is the picture with nothing in it. Where that has changed, former has
	// how it was, so that a change back is no arrival. Last is the last one checked.
	scene, former, last []uint8
	known               bool
	focus               float32
	// Checks are up to 0.3 s early or late, or a regular traffic could seem to stand still.
	due, skew time.Duration

	// dwell is how long something has been at each cell, and limits how long it
	// may be. Places where things often stay earn more.
	dwell, limits                    []time.Duration
	fromScene, fromFormer, sinceLast []int32
	// overstayed lists the cells that are past their limit.
	overstayed []uint16
	// doubted lists those that have changed but show no thing, and drifted those that
	// have changed a little, as by the sun's moving.
	doubted, drifted []int
}

// New returns a timer that reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool) *Timer {
	cells := grid.Cells()
	return &Timer{
		grid: grid, ignored: ignored,
		scene: make([]uint8, cells*blockPixels), former: make([]uint8, cells*blockPixels), last: make([]uint8, cells*blockPixels),
		dwell: make([]time.Duration, cells), limits: make([]time.Duration, cells), overstayed: make([]uint16, 0, cells),
		fromScene: make([]int32, cells), fromFormer: make([]int32, cells), sinceLast: make([]int32, cells),
		doubted: make([]int, 0, cells), drifted: make([]int, 0, cells),
	}
}

// Reset makes whatever is in the next picture part of the scene.
func (t *Timer) Reset() {
	t.known, t.overstayed = false, t.overstayed[:0]
	clear(t.dwell)
}

// Watch takes in a frame, and the tracker's background with its focus.
func (t *Timer) Watch(pix, background []uint8, focus float32, elapsed time.Duration) {
	t.focus = focus
	if !t.known {
		copy(t.scene, background)
		copy(t.former, pix)
		copy(t.last, pix)
		t.known, t.due = true, stayInterval
	}
	t.due -= elapsed
	if t.due > 0 {
		return
	}
	t.skew = (t.skew + 3*cue.Interval) % (7 * cue.Interval)
	t.due += stayInterval + t.skew - 3*cue.Interval
	t.overstayed = t.overstayed[:0]
	raster.CompareBlocks(t.grid, t.fromScene, pix, t.scene)
	raster.CompareBlocks(t.grid, t.fromFormer, pix, t.former)
	raster.CompareBlocks(t.grid, t.sinceLast, pix, t.last)
	copy(t.last, pix)
	t.doubted, t.drifted = t.doubted[:0], t.drifted[:0]
	for cell := range t.dwell {
		t.limits[cell] -= t.limits[cell] / (limitMemory / stayInterval)
		t.check(cell, pix)
		if t.dwell[cell] > t.allowed(cell) {
			t.overstayed = append(t.overstayed, uint16(cell))
		}
	}
	t.absorbDoubted(pix)
}

// absorbDoubted makes the changes that showed no thing part of the scene. One beside a
// thing may be its flat inside or its fringe, and in the scene would spoil its outline.
func (t *Timer) absorbDoubted(pix []uint8) {
	if float64(len(t.doubted)) >= relitShare*float64(len(t.dwell)) {
		for cell, dwell := range t.dwell {
			if dwell > 0 && dwell < relitWithin {
				t.absorb(cell, pix)
			}
		}
	}
	for _, cell := range t.doubted {
		if !t.besideThing(cell) {
			t.absorb(cell, pix)
		}
	}
	for _, cell := range t.drifted {
		if !t.besideThing(cell) {
			t.copyBlock(t.scene, pix, cell)
		}
	}
}

func (t *Timer) besideThing(cell int) bool {
	at := t.grid.Locate(cell)
	for i := range 9 {
		if near, ok := t.grid.Cell(at.X+i%3-1, at.Y+i/3-1); ok && t.dwell[near] > 0 {
			return true
		}
	}
	return false
}

func (t *Timer) allowed(cell int) time.Duration { return max(t.limits[cell], leastLimit) }

func (t *Timer) check(cell int, pix []uint8) {
	const changed = changedLevel * blockPixels
	switch still := t.sinceLast[cell] < changed/4; {
	case t.fromScene[cell] < changed || t.ignored[cell]:
		t.leave(cell)
		if still && t.fromScene[cell] > changed/4 {
			t.drifted = append(t.drifted, cell)
		}
	case 2*t.sinceLast[cell] > t.fromScene[cell]:
		t.dwell[cell] = max(0, t.dwell[cell]-stayInterval/2) // something is passing, or in front
	case t.fromFormer[cell] >= changed && t.dwell[cell] < longestStay && t.showsThing(cell, pix):
		t.dwell[cell] += stayInterval
	case t.dwell[cell] >= longestStay:
		t.absorb(cell, pix)
	case still:
		t.leave(cell)
		t.doubted = append(t.doubted, cell)
	}
}

func (t *Timer) absorb(cell int, pix []uint8) {
	t.leave(cell)
	t.copyBlock(t.former, t.scene, cell)
	t.copyBlock(t.scene, pix, cell)
}

// leave ends a stay. One like it will be allowed nearby, but a limit at most
// doubles, so a single long stay does not blind the place.
func (t *Timer) leave(cell int) {
	earned := min(t.dwell[cell]*3/2, 2*t.allowed(cell))
	t.dwell[cell] = 0
	if earned <= leastLimit {
		return
	}
	at := t.grid.Locate(cell)
	for row := at.Y - 2; row <= at.Y+2; row++ {
		for col := at.X - 2; col <= at.X+2; col++ {
			// A neighbour that is still occupied will end the same stay itself.
			if near, ok := t.grid.Cell(col, row); ok && t.dwell[near] < leastLimit/2 {
				t.limits[near] = max(t.limits[near], earned)
			}
		}
	}
}

func (t *Timer) copyBlock(dst, src []uint8, cell int) {
	width, at := t.grid.Size().X, t.grid.Bounds(cell).Min
	for y := at.Y; y < at.Y+core.BlockSide; y++ {
		*(*[core.BlockSide]uint8)(dst[y*width+at.X:]) = [core.BlockSide]uint8(src[y*width+at.X:])
	}
}

// Mark gives a frame an observation of each block that has overstayed. It is in
// the order of its cells, and stays so.
func (t *Timer) Mark(frame []flow.Observation) []flow.Observation {
	for _, cell := range t.overstayed {
		at, found := flow.Search(frame, int(cell))
		if !found {
			frame = slices.Insert(frame, at, flow.Observation{Cell: cell})
		}
		frame[at].Overstay = uint8(math.MaxUint8 * scalar.Ramp(float32(t.dwell[cell])/float32(t.allowed(int(cell))), 1, 1.5))
	}
	return frame
}

// At returns how long something has been at a cell.
func (t *Timer) At(cell int) time.Duration { return t.dwell[cell] }

const sectionVersion = 1

// Section returns the section that holds how long things may stay at each cell.
func Section(limits []time.Duration) []byte { return section.Encode(sectionVersion, limits) }

// Save implements [section.Part].
func (t *Timer) Save() []byte { return Section(t.limits) }

// Restore implements [section.Part].
func (t *Timer) Restore(data []byte) error {
	var limits []time.Duration
	_, err := section.Decode(data, sectionVersion, &limits)
	copy(t.limits, limits)
	return err
}
