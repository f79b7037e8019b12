package coarse

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// A peak is learned after one to two periods, or something that comes slowly nearer
	// would keep raising its own ceiling.
	period = 20 * time.Second
	// mostGrowth bounds what a period adds, so that one anomaly does not hide the next.
	mostGrowth = 1.3
	// memory is the time constant with which a ceiling falls.
	memory = 14 * 24 * time.Hour
)

// A ceiling holds the most of one measure that is usual at each place. Its field names
// are stored.
type ceiling struct {
	Usual []float32
	// Newer and Older hold the peaks of this period and of the last.
	Newer, Older []float32

	// Every place is allowed least, and a share of the highest ceiling: what is usual at
	// one place is no great surprise at another.
	least, share float32
	allowance    float32
}

func newCeiling(l layout, least, share float32) ceiling {
	return ceiling{Usual: l.newMap(), Newer: l.newMap(), Older: l.newMap(), least: least, share: share, allowance: least}
}

// ratio returns the value at a place over what is usual or trusted there.
func (c *ceiling) ratio(place uint16, values, trusted []float32) float32 {
	return values[place] / (max(c.Usual[place], trusted[place]) + c.allowance)
}

// note takes in a frame's values. Trusted ones are usual at once.
func (c *ceiling) note(values []float32, trusted bool) {
	peaks := c.Newer
	if trusted {
		peaks = c.Usual
		defer c.allow()
	}
	for place, value := range values {
		if value > peaks[place] {
			peaks[place] = value
		}
	}
}

// advance starts a new period.
func (c *ceiling) advance() {
	kept := scalar.Decay(period, memory)
	for place, usual := range c.Usual {
		c.Usual[place] = max(scalar.Flush(kept*usual), min(c.Older[place], mostGrowth*(usual+c.allowance)))
	}
	c.Newer, c.Older = c.Older, c.Newer
	clear(c.Newer)
	c.allow()
}

func (c *ceiling) allow() { c.allowance = max(c.least, c.share*slices.Max(c.Usual)) }

func (c *ceiling) valid(places int) bool {
	return !slices.ContainsFunc([][]float32{c.Usual, c.Newer, c.Older}, func(m []float32) bool { return len(m) != places || !core.InRange(m) })
}
