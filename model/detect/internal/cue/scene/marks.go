package scene

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	keptVersion = 1
	// A mark is the picture at markedScale, whose shorter side has keptSide pixels.
	markedScale, keptSide = 1, 32
	// keptFor is how long a picture is kept for an event, unless a stranger one comes.
	keptFor = 10 * time.Minute
)

// marks excuses the blocks that look much more like a marked picture than like any atom.
type marks struct {
	tiles image.Point
	// trusted holds each block's look in each marked picture.
	trusted [][]packed
	excused []bool
	// kept is the strangest of the latest pictures, by its news at some age.
	kept plane
	news float32
	at   time.Duration
}

func newMarks(tiles image.Point) marks {
	return marks{tiles: tiles, excused: make([]bool, tiles.X*tiles.Y), kept: newPlane(tiles.Mul(sizes[markedScale].tileSide))}
}

func (m *marks) compare(s *scale) {
	clear(m.excused)
	for _, looks := range m.trusted {
		for i := range s.blocks {
			b := &s.blocks[i]
			if b.seen.distance(&looks[i]) >= b.explained/2 {
				continue
			}
			area := rescale(image.Rect(0, 0, side, side).Add(b.corner), s.picture.size, m.tiles)
			for tile := range m.excused {
				m.excused[tile] = m.excused[tile] || pixelAt(tile, m.tiles).In(area)
			}
		}
	}
}

// consider keeps a picture if it is the strangest for a while.
func (m *marks) consider(readings []cue.Reading, picture plane, now time.Duration) {
	var news float32
	for _, r := range readings {
		news = max(news, r.Value)
	}
	if news > m.news || now-m.at > keptFor {
		m.news, m.at = news, now
		copy(m.kept.pix, picture.pix)
	}
}

// Keep implements [cue.Markable].
func (c *Cue) Keep() []byte { return section.Encode(keptVersion, c.marks.kept.pix) }

// Trust implements [cue.Markable].
func (c *Cue) Trust(marks []cue.Mark) {
	c.marks.trusted = nil
	s := c.scales[markedScale]
	for _, mark := range marks {
		var kept plane
		if _, err := section.Decode(mark.Kept, keptVersion, &kept.pix); err != nil || len(kept.pix) < keptSide*keptSide {
			continue
		}
		kept.size = c.upright(image.Pt(len(kept.pix)/keptSide, keptSide))
		picture := newPlane(s.picture.size)
		s.shrinker.shrink(picture, kept)
		looks := make([]packed, len(s.blocks))
		for i := range looks {
			var l look
			l.read(picture, s.blocks[i].corner, 0)
			looks[i] = l.pack()
		}
		c.marks.trusted = append(c.marks.trusted, looks)
	}
}

// upright turns a point of a wide picture into that of a tall one, if the grid is tall.
func (c *Cue) upright(p image.Point) image.Point {
	if c.grid.Rows > c.grid.Cols {
		return image.Pt(p.Y, p.X)
	}
	return p
}
