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

// marks holds what is needed to make a mark, and what the marks excuse.
type marks struct {
	// excused are the tiles in which markedScale looks as marked. A mark is too blurred to
	// tell that of a finer scale.
	excused []bool
	// kept is the strangest of the latest pictures, by its news at some age.
	kept plane
	news float32
	at   time.Duration
	// strangest has each block as it was then.
	strangest []sighting
}

func newMarks(tiles image.Point) marks {
	return marks{excused: make([]bool, tiles.X*tiles.Y), kept: newPlane(tiles.Mul(sizes[markedScale].tileSide))}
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

func (m *marks) excuse(s *scale, tiles image.Point) {
	clear(m.excused)
	for i := range s.blocks {
		if !s.blocks[i].isMarked() {
			continue
		}
		area := rescale(image.Rect(0, 0, side, side).Add(s.blocks[i].corner), s.picture.size, tiles)
		for tile := range m.excused {
			m.excused[tile] = m.excused[tile] || pixelAt(tile, tiles).In(area)
		}
	}
}

// consider keeps a picture if it is the strangest for a while.
func (c *Cue) consider(now time.Duration) {
	var news float32
	for _, r := range c.readings {
		news = max(news, r.Value)
	}
	if m := &c.marks; news > m.news || now-m.at > keptFor {
		m.news, m.at = news, now
		copy(m.kept.pix, c.scales[markedScale].picture.pix)
		m.strangest = c.sightings(m.strangest[:0])
	}
}

// Keep implements [cue.Markable].
func (c *Cue) Keep() []byte { return section.Encode(keptVersion, c.marks.kept.pix) }

// Trust implements [cue.Markable].
func (c *Cue) Trust(marks []cue.Mark) {
	var pictures []plane
	for _, mark := range marks {
		var kept plane
		if _, err := section.Decode(mark.Kept, keptVersion, &kept.pix); err == nil && len(kept.pix) >= keptSide*keptSide {
			kept.size = c.upright(image.Pt(len(kept.pix)/keptSide, keptSide))
			pictures = append(pictures, kept)
		}
	}
	for _, s := range c.scales[markedScale:] {
		s.trust(pictures)
	}
}

func (s *scale) trust(pictures []plane) {
	for i := range s.blocks {
		s.blocks[i].marked = nil
	}
	shrunk := newPlane(s.picture.size)
	for _, picture := range pictures {
		s.shrinker.shrink(shrunk, picture)
		for i := range s.blocks {
			var l look
			l.read(shrunk, s.blocks[i].corner, 0)
			s.blocks[i].marked = append(s.blocks[i].marked, l.pack())
		}
	}
}

// upright turns a point of a wide picture into that of a tall one, if the grid is tall.
func (c *Cue) upright(p image.Point) image.Point {
	if c.grid.Rows > c.grid.Cols {
		return image.Pt(p.Y, p.X)
	}
	return p
}
