package scene

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
)

// A scale is the picture at one size, with its blocks.
type scale struct {
	picture  plane
	shrinker shrinker
	blocks   []block
	outliers *outlierMap
}

// newScale lays blocks side by side where there are many, and otherwise half over each other.
func newScale(tiles image.Point, size size, m Method) *scale {
	s := &scale{picture: newPlane(tiles.Mul(size.tileSide))}
	stride := side
	if size.tileSide < side/2 {
		stride = side / 2
	}
	var corners []image.Point
	for _, y := range spaced(s.picture.size.Y, stride) {
		for _, x := range spaced(s.picture.size.X, stride) {
			corners = append(corners, image.Pt(x, y))
			s.blocks = append(s.blocks, newBlock(image.Pt(x, y)))
		}
	}
	s.outliers = newOutlierMap(tiles, size, corners, m)
	return s
}

// spaced returns where blocks start that cover a length evenly, at most a stride apart.
func spaced(length, stride int) []int {
	starts, steps := []int{0}, (length-side+stride-1)/stride
	for i := 1; i <= steps; i++ {
		starts = append(starts, (length-side)*i/steps)
	}
	return starts
}

// mask hides the pixels that touch an ignored cell.
func (s *scale) mask(grid core.Grid, ignored []bool) {
	for i := range s.blocks {
		b := &s.blocks[i]
		b.masked, b.coded = 0, -recodeAfter
		for pixel := range pixels {
			at := pixelAt(pixel, image.Pt(side, side)).Add(b.corner)
			area := rescale(at, s.picture.size, grid.Size())
			for row := area.Min.Y / core.BlockSide; row*core.BlockSide < area.Max.Y; row++ {
				for col := area.Min.X / core.BlockSide; col*core.BlockSide < area.Max.X; col++ {
					if ignored[row*grid.Cols+col] {
						b.masked |= 1 << pixel
					}
				}
			}
		}
	}
}

// code gives the outlier map the residual of each block that is neither marked nor excused.
func (s *scale) code(c *coder, now time.Duration, excused []bool) {
	s.outliers.begin()
	for i := range s.blocks {
		b := &s.blocks[i]
		b.sample(s.picture, c, now)
		if !b.isMarked() && (excused == nil || !excused[i]) {
			s.outliers.add(i, &b.residual)
		}
	}
}
