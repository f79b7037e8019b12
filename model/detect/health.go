package detect

import (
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
	// Moved: the picture is of another view. The detector learns it afresh,
	// unless it is the one that it left before.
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

	view             view
	latest, previous []uint8
	sums             []int32

	blank, foreign, stopped, identical, clean spell
	damaged                                   bool
}

func newHealth(grid core.Grid, ignored []bool) *health {
	pixels := grid.Cells() * blockPixels
	return &health{
		grid: grid, ignored: ignored, view: newView(grid),
		latest: make([]uint8, pixels), previous: make([]uint8, pixels), sums: make([]int32, grid.Cells()),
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

	copy(h.latest, f.Pix) // first, since a copy fills the cache sooner than a walk over blocks
	h.view.look(h.latest)
	if blank := h.blank.lasted(h.view.hidden(), f.Time); blank >= 0 {
		if blank >= coveredAfter {
			h.fault = Covered
		}
		return unusable
	}

	change := h.largestChange()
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
	return h.checkView(f.Time)
}

func (h *health) checkView(now time.Duration) verdict {
	switch foreign := h.foreign.lasted(!h.view.present() && h.view.reliable(), now); {
	case foreign >= movedAfter:
		h.fault = Moved
		return relocated
	case foreign >= 0:
		return unusable
	}
	h.view.learn()
	return usable
}

// stillChange is the sum of absolute differences below which a block has changed
// by no more than compression does.
const stillChange = 2 * blockPixels

// largestChange compares the latest frame with the one before, outside the ignored blocks: a
// burnt-in clock may tick on over a frozen picture.
func (h *health) largestChange() int32 {
	h.grid.CompareBlocks(h.sums, h.latest, h.previous)
	h.latest, h.previous = h.previous, h.latest
	for cell, ignored := range h.ignored {
		if ignored {
			h.sums[cell] = 0
		}
	}
	return slices.Max(h.sums)
}
