package health

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/internal/raster"
)

const (
	// A picture that stops in mid-movement is soon known to be frozen. An empty
	// scene may compress to repeats, but its key frames still differ by noise.
	frozenAfter, identicalFrozenAfter = 5 * time.Second, 5 * time.Minute
	// repeatsFor is how long repeats are taken for a padded frame rate.
	repeatsFor = 600 * time.Millisecond
	// Movement is under way after busyFrames of much. A light that is switched gives fewer.
	busyFrames = 5
	// A block's change is its sum of absolute differences. Compression alone changes it by
	// less than frozenChange, and a camera's noise by less than quietChange.
	frozenChange, quietChange = 2 * blockPixels, 4 * blockPixels
	// tickCells is how many blocks a burnt-in clock changes from one frame to the next.
	tickCells = 2
)

// A difference holds how far each block of a picture is from an earlier one.
type difference struct {
	grid core.Grid
	sums []int32
}

func (d difference) measure(pix, earlier []uint8, ignored []bool) {
	raster.CompareBlocks(d.grid, d.sums, pix, earlier)
	for cell, isIgnored := range ignored {
		if isIgnored {
			d.sums[cell] = 0
		}
	}
}

func (d difference) largest() int32 { return slices.Max(d.sums) }

// onlyClock reports whether the blocks that differ by some change are at most so many, and all
// on about one line. A burnt-in clock ticks on over a frozen picture.
func (d difference) onlyClock(change int32, most int) bool {
	first, count := 0, 0
	for cell, sum := range d.sums {
		if sum < change {
			continue
		}
		if count == 0 {
			first = cell
		}
		count++
		if count > most || cell/d.grid.Cols-first/d.grid.Cols > 1+d.grid.Rows/15 {
			return false
		}
	}
	return true
}

// A freeze follows whether the picture has stopped.
type freeze struct {
	stopped, identical condition
	// busy counts the latest pictures in a row that had much movement.
	busy int
	// settledAt is when the encoder will be done with the latest tick of a burnt-in clock.
	settledAt time.Duration
}

// check takes in a picture's difference from the last that had not stopped. It returns
// Usable if that one has not either.
func (f *freeze) check(d difference, now time.Duration, before Movement) (Verdict, Fault) {
	clock := tickCells
	switch {
	case f.stopped.holding:
		clock = d.grid.Cols
	case before == Much:
		f.busy++
	default:
		f.busy = 0
	}
	stopped := f.stopped.lasted(f.busy > 0 && d.onlyClock(frozenChange, clock), now)
	switch {
	case f.repeats(d, now) >= identicalFrozenAfter, stopped >= frozenAfter:
		return Unusable, Frozen
	case stopped < 0:
	case stopped < repeatsFor:
		return Repeated, ""
	case f.busy >= busyFrames:
		return Unusable, ""
	default:
		f.stopped, f.busy = condition{}, 0
	}
	return Usable, ""
}

// repeats returns how long the pictures have been exactly the same, or −1.
func (f *freeze) repeats(d difference, now time.Duration) time.Duration {
	const tickTakes = 3 * time.Second
	largest := d.largest()
	if largest >= frozenChange {
		f.settledAt = now + tickTakes
	}
	// A faint change with no tick is noise, and so a sign of life, even on one line.
	return f.identical.lasted(largest == 0 || (now < f.settledAt && d.onlyClock(1, d.grid.Cols)), now)
}
