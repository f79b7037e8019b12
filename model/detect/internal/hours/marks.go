package hours

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const keptVersion = 1

// Keep implements [cue.Markable]. A pause does not part one visit from itself.
func (c *Cue) Keep(first bool) {
	if first && c.slot-c.kept.Slot > 1 {
		c.kept = entry{Slot: c.slot}
	}
	c.kept.Peak.raise(c.activity)
}

// Kept implements [cue.Markable].
func (c *Cue) Kept() []byte { return section.Encode(keptVersion, c.kept) }

// Trust implements [cue.Markable].
func (c *Cue) Trust(kept [][]byte) {
	c.trusted = nil
	for _, data := range kept {
		var e entry
		if _, err := section.Decode(data, keptVersion, &e); err == nil && e.Slot > noSlot && core.InRange(e.Peak[:]) {
			c.trusted = append(c.trusted, e)
		}
	}
	c.slot = noSlot // so that the next frame works out what is usual again
}

// allowTrusted makes usual what was marked normal at about this time, on a day of this kind.
func (c *Cue) allowTrusted() {
	for _, e := range c.trusted {
		for near := c.slot - leeway; near <= c.slot+leeway; near++ {
			if near > noSlot && near%slotsPerDay == e.Slot%slotsPerDay && alike[0](near.weekday(), e.Slot.weekday()) {
				c.usual.raise(e.Peak)
			}
		}
	}
}
