package scene

import (
	"image"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	keptVersion = 1
	// A mark is the picture at markedScale, whose shorter side has keptSide pixels.
	markedScale, keptSide = 1, 32
)

// marks holds what is needed to make a mark, and what the marks excuse.
type marks struct {
	// excused are the tiles in which markedScale looks as marked. A mark is too blurred to
	// tell that of a finer scale.
	excused []bool
	tiles   image.Point
	// kept is the strangest of the latest pictures.
	kept *image.Gray
}

func newMarks(tiles image.Point) marks {
	kept := image.NewGray(image.Rectangle{Max: tiles.Mul(sizes[markedScale].tileSide)})
	return marks{excused: make([]bool, tiles.X*tiles.Y), tiles: tiles, kept: kept}
}

// isMarked reports whether a block looks just like a marked picture, or much more so than like any atom.
func (b *block) isMarked() bool {
	for i := range b.marked {
		if b.seen.distance(&b.marked[i]) < max(2*noticeable, b.explained/2) {
			return true
		}
	}
	return false
}

func (m *marks) excuse(s *scale) {
	clear(m.excused)
	for i := range s.blocks {
		if !s.blocks[i].isMarked() {
			continue
		}
		area := s.within(s.blocks[i].bounds, m.tiles)
		for tile := range m.excused {
			m.excused[tile] = m.excused[tile] || pixelAt(tile, m.tiles.X).In(area)
		}
	}
}

// Keep implements [cue.Markable].
func (c *Pixels) Keep() []byte { return section.Encode(keptVersion, c.marks.kept.Pix) }

// Trust implements [cue.Markable].
func (c *Pixels) Trust(marks []cue.Mark) {
	var pictures []*image.Gray
	for _, mark := range marks {
		var pix []uint8
		if _, err := section.Decode(mark.Kept, keptVersion, &pix); err == nil && len(pix) >= keptSide*keptSide {
			size := c.upright(image.Pt(len(pix)/keptSide, keptSide))
			pictures = append(pictures, &image.Gray{Pix: pix, Stride: size.X, Rect: image.Rectangle{Max: size}})
		}
	}
	for _, s := range c.scales[markedScale:] {
		c.trust(s, pictures)
	}
}

func (c *Pixels) trust(s *scale, pictures []*image.Gray) {
	for i := range s.blocks {
		s.blocks[i].marked = nil
	}
	shrunk := image.NewGray(s.picture.Rect)
	for _, picture := range pictures {
		c.shrinker.Shrink(shrunk, picture)
		for i := range s.blocks {
			b := &s.blocks[i]
			b.marked = append(b.marked, lookAt(shrunk, b.bounds.Min))
		}
	}
}

// upright turns a point of a wide picture into that of a tall one, if the grid is tall.
func (c *Pixels) upright(p image.Point) image.Point {
	if c.grid.Rows > c.grid.Cols {
		return image.Pt(p.Y, p.X)
	}
	return p
}
