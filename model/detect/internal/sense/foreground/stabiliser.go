package foreground

import (
	"image"
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/internal/raster"
	"github.com/oddcam/oddcam/model/rpca"
)

const (
	// The picture is divided into anchorTiles² tiles, with one anchor in each.
	anchorTiles = 5
	// anchorFrames is how often the anchors and their background are renewed.
	anchorFrames = 50
	// leastShake, in pixels, is the smallest shift that is worth undoing.
	leastShake = 0.3
	// shakeReach, in pixels, is how far a shaken anchor is looked for.
	shakeReach = 12
	// shakeFrames is how long a shake is expected to go on.
	shakeFrames = 10
	// Shifts within samePlace pixels of each other agree.
	samePlace = 0.5
	// A shift that holds, or only creeps, for steadyAfter is not shake.
	steadyAfter = 10 * time.Second
)

// A stabiliser undoes camera shake. It finds well-textured blocks of the
// background in each frame, and shifts the frame if most of them agree.
type stabiliser struct {
	grid    core.Grid
	anchors []int
	// age counts down the frames to the next renewal, and shaking those since the last shake.
	age, shaking int
	// The latest shift was dx and dy, and has not jumped for steady.
	dx, dy float32
	steady time.Duration

	background, frame *raster.Plane
	matcher           raster.Matcher
	xs, ys            []float32

	lowRank []float32
	// still is the background, and pix the latest frame that had to be shifted.
	still, pix   []uint8
	across, down []int32
}

func newStabiliser(grid core.Grid) *stabiliser {
	pixels := grid.Cells() * blockPixels
	return &stabiliser{
		grid: grid, background: raster.NewPlane(grid), frame: raster.NewPlane(grid),
		lowRank: make([]float32, pixels), still: make([]uint8, pixels+grid.Size().X), pix: make([]uint8, pixels),
		across: make([]int32, grid.Cells()), down: make([]int32, grid.Cells()),
	}
}

// follow renews the anchors from the tracker's background when they are due.
func (s *stabiliser) follow(tracker *rpca.Tracker, restarted bool) error {
	s.age--
	if s.age > 0 && !restarted {
		return nil
	}
	s.age = anchorFrames
	if err := s.render(s.still, tracker); err != nil {
		return err
	}
	s.background.Load(s.still)

	// Only a block with edges both ways can be placed in both directions.
	raster.CompareBlocks(s.grid, s.across, s.still, s.still[1:])
	raster.CompareBlocks(s.grid, s.down, s.still, s.still[s.grid.Size().X:])
	var best [anchorTiles * anchorTiles]struct {
		cell    int
		texture int32
	}
	for row := 1; row < s.grid.Rows-1; row++ {
		for col := 1; col < s.grid.Cols-1; col++ {
			cell, _ := s.grid.Cell(col, row)
			tile := &best[row*anchorTiles/s.grid.Rows*anchorTiles+col*anchorTiles/s.grid.Cols]
			if texture := min(s.across[cell], s.down[cell]); texture > tile.texture {
				tile.cell, tile.texture = cell, texture
			}
		}
	}
	s.anchors = s.anchors[:0]
	for _, tile := range best {
		if tile.texture >= 2*blockPixels {
			s.anchors = append(s.anchors, tile.cell)
		}
	}
	return nil
}

// render writes the tracker's background as pixels.
func (s *stabiliser) render(pix []uint8, tracker *rpca.Tracker) error {
	err := tracker.LowRank(s.lowRank)
	pix = pix[:len(s.lowRank)]
	for i, x := range s.lowRank {
		pix[i] = uint8(min(max(int32(x+0.5), 0), math.MaxUint8))
	}
	return err
}

// stabilise returns the frame as it lines up with the background.
func (s *stabiliser) stabilise(pix []uint8, elapsed time.Duration) (_ []uint8, shifted bool) {
	dx, dy, shifted := s.measure(pix)
	if !shifted {
		s.steady = 0
		return pix, false
	}
	s.steady += elapsed
	if max(scalar.Abs(dx-s.dx), scalar.Abs(dy-s.dy)) >= samePlace {
		s.steady = 0
	}
	s.dx, s.dy = dx, dy
	raster.Shift(s.pix, pix, s.grid.Size(), dx, dy)
	return s.pix, true
}

// isOffset reports whether the background, and not the frame, is out of place.
func (s *stabiliser) isOffset() bool { return s.steady >= steadyAfter }

// measure returns a frame's displacement from the background, if that is worth undoing.
func (s *stabiliser) measure(pix []uint8) (dx, dy float32, ok bool) {
	if len(s.anchors) < anchorTiles {
		return 0, 0, false
	}
	s.frame.Load(pix)
	if s.shaking < 0 && s.calm() {
		return 0, 0, false
	}
	dx, dy, agreed := s.locate(0)
	if !agreed {
		dx, dy, agreed = s.locate(shakeReach)
	}
	s.shaking--
	// While the camera is known to shake, even a doubtful median is better than none.
	if max(scalar.Abs(dx), scalar.Abs(dy)) < leastShake || (!agreed && s.shaking < 0) {
		return 0, 0, false
	}
	if agreed {
		s.shaking = shakeFrames
	}
	return dx, dy, true
}

// calm reports whether several anchors are exactly in place, which rules a shake
// out more cheaply than locating them all.
func (s *stabiliser) calm() bool {
	var still int
	for _, cell := range s.anchors {
		s.matcher.Start(s.background, s.frame, cell, image.Point{})
		if x, y := s.matcher.Descend(); max(scalar.Abs(x), scalar.Abs(y)) < leastShake/2 {
			still++
		}
		if still == anchorTiles {
			return true
		}
	}
	return false
}

// locate returns the median displacement of the anchors, and whether most of
// them agree with it.
func (s *stabiliser) locate(reach int) (dx, dy float32, agreed bool) {
	s.xs, s.ys = s.xs[:0], s.ys[:0]
	for _, cell := range s.anchors {
		s.matcher.Start(s.background, s.frame, cell, image.Point{})
		s.matcher.Scan(reach, 2)
		x, y := s.matcher.Descend()
		s.xs, s.ys = append(s.xs, x), append(s.ys, y)
	}
	dx, dy = core.Quantile(s.xs, 0.5), core.Quantile(s.ys, 0.5)
	return dx, dy, mostlyNear(s.xs, dx) && mostlyNear(s.ys, dy)
}

func mostlyNear(values []float32, centre float32) bool {
	var near int
	for _, x := range values {
		if scalar.Abs(x-centre) < samePlace {
			near++
		}
	}
	return 2*near > len(values)
}
