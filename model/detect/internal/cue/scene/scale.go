package scene

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
)

// A kind describes a scale.
type kind struct {
	// name is that of its measure.
	name string
	// A tile has tileSide numbers each way, and what is unexplained is pooled over pool tiles each way.
	tileSide, pool int
	// A block's dictionary has so many fitted atoms, and so many of the nearest looks that it has kept.
	fitted, nearest int
	// These are its measure's. The margin is higher where there are more blocks, of which some stand out by chance.
	margin, share float32
	// isLearned says that its looks are the network's.
	isLearned bool
}

// A scale is one way to divide the view into blocks, and one of the cue's measures.
type scale struct {
	kind
	tiles image.Point
	// picture holds the blocks. The network's scale has only its size.
	picture  *image.Gray
	blocks   []block
	outliers *outlierMap
}

// newScale lays blocks side by side where there are many, and otherwise half over each other.
func newScale(tiles image.Point, k kind, m Method) *scale {
	s := &scale{kind: k, tiles: tiles, picture: image.NewGray(image.Rectangle{Max: tiles.Mul(k.tileSide)})}
	stride := side
	if k.tileSide < side/2 {
		stride = side / 2
	}
	var corners []image.Point
	for _, y := range spaced(s.picture.Rect.Dy(), stride) {
		for _, x := range spaced(s.picture.Rect.Dx(), stride) {
			corners = append(corners, image.Pt(x, y))
			s.blocks = append(s.blocks, newBlock(image.Pt(x, y)))
		}
	}
	s.outliers = newOutlierMap(tiles, k, corners, m)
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

// pixelAt returns the square of the i-th pixel of a picture of some width.
func pixelAt(i, width int) image.Rectangle {
	return image.Rect(0, 0, 1, 1).Add(image.Pt(i%width, i/width))
}

// within maps a part of the scale's picture to one of another size.
func (s *scale) within(part image.Rectangle, size image.Point) image.Rectangle {
	return core.Rescale(part, s.picture.Rect.Size(), size)
}

// mask hides the pixels that touch an ignored cell. The network's vector is of its neighbours too, and goes as a whole.
func (s *scale) mask(grid core.Grid, ignored []bool) {
	touches := func(part image.Rectangle) bool {
		area := s.within(part.Intersect(s.picture.Rect), grid.Size())
		return grid.Any(ignored, grid.Covering(area))
	}
	for i := range s.blocks {
		b := &s.blocks[i]
		b.masked, b.coded = 0, -recodeAfter
		if s.isLearned && touches(b.bounds.Inset(-side)) {
			b.masked = wholly
		}
		for pixel := range pixels {
			if touches(pixelAt(pixel, side).Add(b.bounds.Min)) {
				b.masked |= 1 << pixel
			}
		}
	}
}

// code gives the outlier map the residual of each block that is neither marked nor excused.
func (s *scale) code(c *coder, now time.Duration, excused []bool) {
	s.outliers.begin()
	for i := range s.blocks {
		b := &s.blocks[i]
		if b.refresh(now) {
			c.code(b, s.nearest, minutes(now))
		}
		if !b.isMarked() && (excused == nil || !excused[i]) {
			s.outliers.add(i, &b.residual)
		}
	}
}

// appendNews appends a reading of a measure for each tile that has any to speak of.
func (s *scale) appendNews(readings []cue.Reading, grid core.Grid, measure int) []cue.Reading {
	for tile, news := range s.outliers.news {
		if news > leastNews/8 {
			cells := core.Rescale(pixelAt(tile, s.tiles.X), s.tiles, image.Pt(grid.Cols, grid.Rows))
			readings = append(readings, cue.Over(grid, cells, measure, news, unusualScene))
		}
	}
	return readings
}
