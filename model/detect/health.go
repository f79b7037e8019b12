package detect

import (
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

// A State says what a detector is doing, or why it cannot.
type State string

// The states of a detector.
const (
	Learning State = "learning"
	Watching State = "watching"
	// Covered: the picture has almost no detail.
	Covered State = "covered"
	// Frozen: the same picture keeps coming.
	Frozen State = "frozen"
	// Moved: the picture is of another view. The detector learns it afresh.
	Moved State = "moved"
	// Corrupt: the decoder has lately complained.
	Corrupt State = "corrupt"
)

const (
	coveredAfter = 2 * time.Second
	movedAfter   = 10 * time.Second
	// corruptFor is how long damage is taken to last: about until a key frame.
	corruptFor = 3 * time.Second
	// A picture that stops in mid-movement is soon known to be frozen. An empty
	// scene may compress to repeats, but its key frames still differ by noise.
	frozenAfter, identicalFrozenAfter = 5 * time.Second, 5 * time.Minute
	// repeatsFor is how long repeats are taken for a padded frame rate.
	repeatsFor = 600 * time.Millisecond

	// A picture is covered when its detail is below both of these: in grey
	// levels between adjacent blocks, and as a share of the view's.
	coveredDetail, coveredShare = 2, 0.15
	// sameView is the least correlation between a picture's edges and the view's.
	sameView = 0.4
	// The view is a mean over about viewFrames usable pictures. It is relied on
	// after settledFrames, and only if it has coveredDetail itself: on a bare
	// floor, all the edges there are belong to whoever crosses it.
	viewFrames, settledFrames = 100, 30
)

// A verdict says what to do with a frame.
type verdict int

const (
	usable verdict = iota
	repeated
	unusable
	relocated
)

// A spell times a condition that must hold without a break.
type spell struct {
	since   time.Duration
	holding bool
}

// lasted returns how long the condition has held, or −1 if it does not.
func (s *spell) lasted(holds bool, now time.Duration) time.Duration {
	if !holds || !s.holding {
		s.since, s.holding = now, holds
	}
	if !holds {
		return -1
	}
	return now - s.since
}

// health tells when a picture says more about the camera than about the scene.
type health struct {
	grid    core.Grid
	ignored []bool
	// fault is the state to report, if any.
	fault State

	// edges holds the steps in brightness from each block to the next, across
	// and down, and view is their running mean. They outlast a change of light.
	edges, view []float32
	viewed      int // frames, up to viewFrames
	previous    []uint8
	black       []uint8
	sums        []int32

	blank, foreign, stopped, identical, clean spell
	damaged                                   bool
}

func newHealth(grid core.Grid, ignored []bool) *health {
	pixels := grid.Cells() * blockPixels
	return &health{
		grid: grid, ignored: ignored,
		edges: make([]float32, 2*grid.Cells()), view: make([]float32, 2*grid.Cells()),
		previous: make([]uint8, pixels), black: make([]uint8, pixels), sums: make([]int32, grid.Cells()),
	}
}

// forget makes the next frame the first.
func (h *health) forget() {
	h.blank, h.foreign, h.stopped, h.identical, h.clean = spell{}, spell{}, spell{}, spell{}, spell{}
	h.damaged, h.fault = false, ""
	clear(h.previous)
}

// check judges a frame. Busy says that things were moving in the one before.
func (h *health) check(f Frame, busy bool) verdict {
	h.fault = ""
	clean := h.clean.lasted(!f.Damaged, f.Time)
	if h.damaged = f.Damaged || (h.damaged && clean < corruptFor); h.damaged {
		h.fault = Corrupt
		return unusable
	}

	h.measureEdges(f.Pix)
	detail, usual := meanSize(h.edges), meanSize(h.view)
	known := h.viewed >= settledFrames && usual >= coveredDetail
	if blank := h.blank.lasted(known && detail < min(coveredDetail, coveredShare*usual), f.Time); blank >= 0 {
		if blank >= coveredAfter {
			h.fault = Covered
		}
		return unusable
	}

	change := h.largestChange(f.Pix)
	stopped := h.stopped.lasted(change < stillChange && (busy || h.stopped.holding), f.Time)
	if identical := h.identical.lasted(change == 0, f.Time); stopped >= frozenAfter || identical >= identicalFrozenAfter {
		h.fault = Frozen
		return unusable
	}
	switch {
	case stopped >= repeatsFor:
		return unusable
	case stopped >= 0:
		return repeated
	}
	return h.checkView(f.Time, known)
}

func (h *health) checkView(now time.Duration, known bool) verdict {
	switch foreign := h.foreign.lasted(known && correlation(h.edges, h.view) < sameView, now); {
	case foreign >= movedAfter:
		h.fault, h.viewed = Moved, 0
		return relocated
	case foreign >= 0:
		return unusable
	}
	h.viewed = min(h.viewed+1, viewFrames)
	rate := 1 / float32(h.viewed)
	for i, edge := range h.edges {
		h.view[i] += rate * (edge + negligible - h.view[i])
	}
	return usable
}

func (h *health) recognises(pix []uint8) bool {
	h.measureEdges(pix)
	return correlation(h.edges, h.view) >= sameView
}

func (h *health) measureEdges(pix []uint8) {
	h.grid.CompareBlocks(h.sums, pix, h.black)
	cols, across, down := h.grid.Cols, h.edges[:len(h.sums)], h.edges[len(h.sums):]
	for start := 0; start+cols < len(h.sums); start += cols {
		for cell := start; cell < start+cols-1; cell++ {
			across[cell] = float32(h.sums[cell+1]-h.sums[cell]) / blockPixels
			down[cell] = float32(h.sums[cell+cols]-h.sums[cell]) / blockPixels
		}
	}
}

// stillChange is the sum of absolute differences below which a block has changed
// by no more than compression does.
const stillChange = 2 * blockPixels

// largestChange compares a frame with the last, outside the ignored blocks: a
// burnt-in clock may tick on over a frozen picture.
func (h *health) largestChange(pix []uint8) int32 {
	h.grid.CompareBlocks(h.sums, pix, h.previous)
	copy(h.previous, pix)
	for cell, ignored := range h.ignored {
		if ignored {
			h.sums[cell] = 0
		}
	}
	return slices.Max(h.sums)
}

func meanSize(values []float32) float32 {
	var sum float64
	for _, x := range values {
		sum += math.Abs(float64(x))
	}
	return float32(sum) / float32(len(values))
}

func correlation(a, b []float32) float32 {
	return core.Dot(a, b) / (core.Norm(a)*core.Norm(b) + 1e-9)
}
