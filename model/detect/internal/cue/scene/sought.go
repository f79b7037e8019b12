package scene

import (
	"image"

	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const soughtVersion = 1

// A sighting is how one block looked, and how far that was from any look that could explain it.
// Its field names are stored.
type sighting struct {
	Scale, Block int
	Look         packed
	Explained    int32
}

// sightings appends each block's latest.
func (c *Cue) sightings(all []sighting) []sighting {
	for i, s := range c.scales {
		for j := range s.blocks {
			all = append(all, sighting{i, j, s.blocks[j].seen, s.blocks[j].explained})
		}
	}
	return all
}

// Describe implements [cue.Seeker].
func (c *Cue) Describe(cells image.Rectangle, isNow bool) []byte {
	all := c.marks.strangest
	if isNow {
		all = c.sightings(nil)
	}
	var there []sighting
	for _, seen := range all {
		s := c.scales[seen.Scale]
		bounds := image.Rect(0, 0, side, side).Add(s.blocks[seen.Block].corner)
		if seen.Explained <= farthest && rescale(bounds, s.picture.size, image.Pt(c.grid.Cols, c.grid.Rows)).Overlaps(cells) {
			there = append(there, seen)
		}
	}
	return section.Encode(soughtVersion, there)
}

// farthest is the greatest distance between two looks. A block with no mature atom says more.
const farthest = 255 * pixels

// Seek implements [cue.Seeker].
func (c *Cue) Seek(descriptions [][]byte) {
	for _, s := range c.scales {
		for i := range s.blocks {
			s.blocks[i].sought, s.blocks[i].coded = nil, -recodeAfter
		}
	}
	for _, description := range descriptions {
		var sought []sighting
		if _, err := section.Decode(description, soughtVersion, &sought); err != nil {
			continue
		}
		for _, seen := range sought {
			if uint(seen.Scale) < uint(len(c.scales)) && uint(seen.Block) < uint(len(c.scales[seen.Scale].blocks)) {
				b := &c.scales[seen.Scale].blocks[seen.Block]
				b.sought = append(b.sought, seen)
			}
		}
	}
}

// isSought reports whether an atom is of something that a person has asked to be told of: more like
// that than anything was at the time. It then explains nothing, for as long as they ask.
func (b *block) isSought(atom int) bool {
	if len(b.sought) == 0 {
		return false
	}
	var p packed
	for y := range side {
		copy(p[y*side:][:side], b.Strip[y*stripWidth+atom*side:])
	}
	for i := range b.sought {
		if p.distance(&b.sought[i].Look) < b.sought[i].Explained {
			return true
		}
	}
	return false
}
