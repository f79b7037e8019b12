package coarse

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const keptVersion = 1

// peaks holds the most of each measure at each place. Its field names are stored.
type peaks struct{ Mass, Speed []float32 }

func (c *Cue) newPeaks() peaks { return peaks{c.mass.newMap(), c.speed.newMap()} }

// Keep implements [cue.Markable]. It keeps only the measure that made a block strong, so
// a mark of something large excuses nothing fast.
func (c *Cue) Keep(first bool) {
	if first {
		clear(c.kept.Mass)
		clear(c.kept.Speed)
	}
	for _, b := range c.blocks {
		if b.Cause == cue.TooFast {
			place := c.speed.placeOf[b.Cell]
			c.kept.Speed[place] = max(c.kept.Speed[place], c.speed.speeds[place])
		} else {
			place := c.mass.placeOf[b.Cell]
			c.kept.Mass[place] = max(c.kept.Mass[place], c.mass.means[place])
		}
	}
}

// Kept implements [cue.Markable].
func (c *Cue) Kept() []byte { return section.Encode(keptVersion, c.kept) }

// Trust implements [cue.Markable].
func (c *Cue) Trust(kept [][]byte) {
	c.trusted = c.newPeaks()
	for _, data := range kept {
		var p peaks
		if _, err := section.Decode(data, keptVersion, &p); err == nil {
			raise(c.trusted.Mass, p.Mass)
			raise(c.trusted.Speed, p.Speed)
		}
	}
}

func raise(peaks, values []float32) {
	if len(values) != len(peaks) || !core.InRange(values) {
		return
	}
	for place, value := range values {
		peaks[place] = max(peaks[place], value)
	}
}
