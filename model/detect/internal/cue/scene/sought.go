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
func (s *sampler) sightings(all []sighting) []sighting {
	for i, scale := range s.scales {
		for j := range scale.blocks {
			all = append(all, sighting{i, j, scale.blocks[j].seen, scale.blocks[j].explained})
		}
	}
	return all
}

// Describe implements [cue.Seeker].
func (s *sampler) Describe(cells image.Rectangle, isNow bool) []byte {
	all := s.strangest.looks
	if isNow {
		all = s.sightings(nil)
	}
	var there []sighting
	for _, seen := range all {
		scale := s.scales[seen.Scale]
		covered := scale.within(scale.blocks[seen.Block].bounds, image.Pt(s.grid.Cols, s.grid.Rows))
		if seen.Explained <= farthest && covered.Overlaps(cells) {
			there = append(there, seen)
		}
	}
	return section.Encode(soughtVersion, there)
}

// farthest is the greatest distance between two looks. A block with no mature atom says more.
const farthest = 255 * pixels

// Seek implements [cue.Seeker].
func (s *sampler) Seek(descriptions [][]byte) {
	for _, scale := range s.scales {
		for i := range scale.blocks {
			scale.blocks[i].sought, scale.blocks[i].coded = nil, -recodeAfter
		}
	}
	for _, description := range descriptions {
		var sought []sighting
		if _, err := section.Decode(description, soughtVersion, &sought); err != nil {
			continue
		}
		for _, seen := range sought {
			if uint(seen.Scale) < uint(len(s.scales)) && uint(seen.Block) < uint(len(s.scales[seen.Scale].blocks)) {
				b := &s.scales[seen.Scale].blocks[seen.Block]
				b.sought = append(b.sought, seen)
			}
		}
	}
}

// isSought reports whether a kept look is of something that a person has asked to be told of: more like
// that than anything was at the time. It then explains nothing, for as long as they ask.
func (b *block) isSought(atom int) bool {
	if len(b.sought) == 0 {
		return false
	}
	p := b.kept(atom)
	for i := range b.sought {
		if p.distance(&b.sought[i].Look) < b.sought[i].Explained {
			return true
		}
	}
	return false
}
