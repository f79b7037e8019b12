package scene

import "github.com/oddcam/oddcam/model/detect/internal/section"

const keptVersion = 1

// Keep implements [cue.Markable].
func (c *Cue) Keep(first bool) {
	if first {
		c.keptStrength = 0
	}
	for _, b := range c.blocks {
		if b.Strength > c.keptStrength {
			c.keptStrength = b.Strength
			copy(c.kept, c.thumbnail.pix)
		}
	}
}

// Kept implements [cue.Markable].
func (c *Cue) Kept() []byte { return section.Encode(keptVersion, c.kept) }

// Trust implements [cue.Markable].
func (c *Cue) Trust(kept [][]byte) {
	for _, r := range c.regions {
		r.trusted = nil
		r.explaining = -1 // so that its look is coded again
	}
	for _, data := range kept {
		var pix []uint8
		if _, err := section.Decode(data, keptVersion, &pix); err != nil || len(pix) != len(c.kept) {
			continue
		}
		for _, r := range c.regions {
			var p patch
			crop(&p, pix, c.thumbnail.size.X, r.corner)
			r.trusted = append(r.trusted, p)
		}
	}
}
