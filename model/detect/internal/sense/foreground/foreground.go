// Package foreground undoes camera shake, and separates what moves from the
// background that package rpca tracks.
package foreground

import (
	"errors"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/internal/raster"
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
	// restartShare of the blocks being foreground means that the picture has
	// changed, not the things in it.
	restartShare = 0.6
)

// A Separator follows the background of one stream.
type Separator struct {
	Layer
	// Pix is the latest frame with any shake undone.
	Pix []uint8
	// Contrast is by how much each cell's pixels pass for foreground, on average.
	Contrast []float32
	// Slipped says that the background has just started afresh, since the camera points a little elsewhere.
	Slipped bool

	stabiliser *stabiliser
	tracker    *rpca.Tracker
	started    bool
	// shifted says that Pix is not the frame as it came.
	shifted bool
	// skipped is the time of the frames since the last that was separated.
	skipped time.Duration

	// still is how long each cell's foreground has not changed.
	still []time.Duration
	// blank is a row of blocks with no foreground, and sums a row's distances from it.
	blank []uint8
	sums  []int32
}

// New returns a separator whose tracker leaves so many directions unpenalised.
// It reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool, truncation int) (*Separator, error) {
	pixels := grid.Cells() * blockPixels
	// The first direction is the scene. The second pays λ₁, which keeps passers-by
	// out of it and lets in what lasts, such as a change of light. More would no
	// longer fit in a processor's cache, and add little.
	tracker, err := rpca.New(pixels, rpca.Options{
		Rank: trackerRank, Truncation: truncation, RankPenalty: 2000, SparsePenalty: 6, Forgetting: 0.99,
		Probes: pixels / 48, Rounds: 10,
	})
	return &Separator{
		Layer: newLayer(grid, ignored), stabiliser: newStabiliser(grid), tracker: tracker,
		still: make([]time.Duration, grid.Cells()), Contrast: make([]float32, grid.Cells()),
		blank: slices.Repeat([]uint8{simd.Bias}, grid.Cols*blockPixels), sums: make([]int32, grid.Cols),
	}, err
}

// Separate takes in a frame. It reports whether the background had to start
// afresh, so that this foreground cannot be compared with the last.
func (f *Separator) Separate(pix []uint8, elapsed time.Duration) (restarted bool, err error) {
	elapsed += f.skipped
	f.skipped = 0
	f.Pix, f.shifted = f.stabiliser.stabilise(pix, elapsed)
	f.Sparse, f.previous = f.previous, f.Sparse
	if err := f.track(f.Pix); err != nil {
		return false, err
	}
	f.Slipped = f.stabiliser.isOffset()
	restarted = !f.started || f.share() > restartShare || f.Slipped
	if restarted {
		if err := f.restart(pix); err != nil {
			return false, err
		}
	}
	f.measureContrast()
	raster.CompareBlocks(f.Grid, f.change, f.Sparse, f.previous)
	if err := f.absorbStill(f.Pix, elapsed); err != nil {
		return false, err
	}
	return restarted, f.stabiliser.follow(f.tracker, restarted)
}

// restart makes a frame the background, as it came. A shift that was measured against
// another picture may be wrong, and every later frame would be shifted to match it.
func (f *Separator) restart(pix []uint8) error {
	f.Pix, f.shifted = pix, false
	f.started = true
	clear(f.still)
	return errors.Join(f.tracker.Restart(pix), f.track(pix))
}

// Skip takes in a frame that is too like the last to be worth separating.
func (f *Separator) Skip(pix []uint8, elapsed time.Duration) {
	f.skipped += elapsed
	if !f.shifted {
		f.Pix = pix
	}
}

// RecentBackground returns the background as it was at most a few seconds ago.
func (f *Separator) RecentBackground() []uint8 { return f.stabiliser.still[:len(f.Sparse)] }

// Background returns a copy of the background as it is now.
func (f *Separator) Background() []uint8 {
	pix := make([]uint8, len(f.Sparse))
	_ = f.stabiliser.render(pix, f.tracker) // it fails only for a wrong size
	return pix
}

func (f *Separator) track(pix []uint8) error {
	err := f.tracker.UpdatePixels(f.Sparse, pix)
	raster.CountBlocks(f.Grid, f.Area, f.Sparse, foregroundLevel)
	return err
}

func (f *Separator) measureContrast() {
	clear(f.Contrast)
	width := f.Grid.Size().X
	for start := 0; start < len(f.Area); start += f.Grid.Cols {
		areas := f.Area[start:][:f.Grid.Cols]
		if slices.Max(areas) < blockPixels/8 {
			continue // as for most rows
		}
		simd.BlockSAD(f.sums, f.Sparse[start*blockPixels:], f.blank, width)
		for col, area := range areas {
			if f.occupied(start + col) {
				f.Contrast[start+col] = float32(f.sums[col]-foregroundLevel*area) / blockPixels
			}
		}
	}
}

// share returns the share of blocks that hold foreground.
func (f *Separator) share() float64 {
	var n int
	for cell := range f.Area {
		if f.occupied(cell) {
			n++
		}
	}
	return float64(n) / float64(len(f.Area))
}

func (f *Separator) absorbStill(pix []uint8, elapsed time.Duration) error {
	frame := image.Gray{Pix: pix, Stride: f.Grid.Size().X}
	for cell, area := range f.Area {
		if area == 0 || f.Moving(cell) {
			f.still[cell] = 0
			continue
		}
		f.still[cell] += elapsed
		if f.still[cell] < absorbAfter {
			continue
		}
		f.still[cell] = 0
		block := f.Grid.Bounds(cell)
		for y := block.Min.Y; y < block.Max.Y; y++ {
			start := frame.PixOffset(block.Min.X, y)
			if err := f.tracker.Absorb(start, pix[start:][:core.BlockSide]); err != nil {
				return err
			}
		}
	}
	return nil
}

const sectionVersion = 1

// Section returns the section that holds a tracker's state.
func Section(s rpca.State) []byte { return section.Encode(sectionVersion, s) }

// Save implements [section.Part].
func (f *Separator) Save() []byte {
	if !f.started {
		return Section(rpca.State{})
	}
	return Section(f.tracker.State())
}

// Restore implements [section.Part].
func (f *Separator) Restore(data []byte) error {
	var s rpca.State
	if _, err := section.Decode(data, sectionVersion, &s); err != nil || len(s.Basis) == 0 {
		return err
	}
	f.started = true
	return f.tracker.Restore(s)
}
