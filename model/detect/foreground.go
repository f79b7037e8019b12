package detect

import (
	"errors"
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/rpca"
)

const (
	blockPixels = core.BlockSide * core.BlockSide
	trackerRank = 2
	// A pixel is foreground when its sparse error exceeds foregroundLevel: with
	// λ₂, when it is 15 grey levels from the background.
	foregroundLevel = 9
	// absorbAfter is how long foreground must lie still to become background.
	// That clears the ghost of whoever stood in the first frame.
	absorbAfter = 3 * time.Second
	// upheavalShare of the blocks being foreground means that the picture has
	// changed, not the things in it.
	upheavalShare = 0.6
)

// foreground separates what moves from the background that the tracker follows.
type foreground struct {
	grid    core.Grid
	ignored []bool
	tracker *rpca.Tracker
	started bool

	sparse, previous []uint8 // the tracker's e, for this frame and the last
	// For each cell: its foreground pixels, how much its foreground has changed
	// since the last frame, and for how long it has not.
	area, change []int32
	still        []time.Duration
}

func newForeground(grid core.Grid, ignored []bool, recipe Recipe) (*foreground, error) {
	pixels := grid.Cells() * blockPixels
	// The first direction is the scene. The second pays λ₁, which keeps passers-by
	// out of it and lets in what lasts, such as a change of light. More would no
	// longer fit in a processor's cache, and add little.
	tracker, err := rpca.New(pixels, rpca.Options{
		Rank: trackerRank, Truncation: int(recipe.weigh(Truncation, 1)), RankPenalty: 2000, SparsePenalty: 6, Forgetting: 0.99,
		Probes: pixels / 48, Rounds: 10,
	})
	return &foreground{
		grid: grid, ignored: ignored, tracker: tracker,
		sparse: make([]uint8, pixels), previous: make([]uint8, pixels),
		area: make([]int32, grid.Cells()), change: make([]int32, grid.Cells()),
		still: make([]time.Duration, grid.Cells()),
	}, err
}

// separate takes in a frame. It reports whether the background had to start
// afresh, so that this foreground cannot be compared with the last.
func (f *foreground) separate(pix []uint8, elapsed time.Duration) (restarted bool, err error) {
	f.sparse, f.previous = f.previous, f.sparse
	if err := f.track(pix); err != nil {
		return false, err
	}
	if restarted = !f.started || f.share() > upheavalShare; restarted {
		f.started = true
		clear(f.still)
		if err := errors.Join(f.tracker.Restart(pix), f.track(pix)); err != nil {
			return false, err
		}
	}
	f.grid.CompareBlocks(f.change, f.sparse, f.previous)
	return restarted, f.absorbStill(pix, elapsed)
}

func (f *foreground) track(pix []uint8) error {
	err := f.tracker.UpdatePixels(f.sparse, pix)
	f.grid.CountBlocks(f.area, f.sparse, foregroundLevel)
	return err
}

func (f *foreground) occupied(cell int) bool {
	return f.area[cell] >= blockPixels/8 && !f.ignored[cell]
}

func (f *foreground) moving(cell int) bool {
	return f.occupied(cell) && f.change[cell] >= blockPixels
}

// share returns the share of blocks that hold foreground.
func (f *foreground) share() float64 {
	var n int
	for cell := range f.area {
		if f.occupied(cell) {
			n++
		}
	}
	return float64(n) / float64(len(f.area))
}

func (f *foreground) absorbStill(pix []uint8, elapsed time.Duration) error {
	frame := image.Gray{Pix: pix, Stride: f.grid.Size().X}
	for cell, area := range f.area {
		if area == 0 || f.moving(cell) {
			f.still[cell] = 0
			continue
		}
		if f.still[cell] += elapsed; f.still[cell] < absorbAfter {
			continue
		}
		f.still[cell] = 0
		block := f.grid.Bounds(cell)
		for y := block.Min.Y; y < block.Max.Y; y++ {
			start := frame.PixOffset(block.Min.X, y)
			if err := f.tracker.Absorb(start, pix[start:][:core.BlockSide]); err != nil {
				return err
			}
		}
	}
	return nil
}
