package camera

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

const (
	// A camera is unsteady from when unsteadyDrops within dropsKeptFor have cost it unsteadyLoss, until it
	// has had none for so long.
	unsteadyDrops = 3
	unsteadyLoss  = 20 * time.Second
	dropsKeptFor  = 5 * time.Minute
	// leastDrop is more than a fast camera's jitter.
	leastDrop = 2 * time.Second
)

// dropouts follows the times in which a camera's pictures stopped, and came back before it was offline.
type dropouts struct {
	latest   []dropout
	unsteady bool
}

type dropout struct {
	ended  time.Time
	length time.Duration
}

// see takes the time before a picture, and returns how much of that went unwatched.
func (d *dropouts) see(gap, period time.Duration, now time.Time) (missed time.Duration) {
	d.latest = slices.DeleteFunc(d.latest, func(old dropout) bool { return now.Sub(old.ended) > dropsKeptFor })
	if gap > max(leastDrop, patience(period)) {
		missed = gap - period
		d.latest = append(d.latest, dropout{now, missed})
	}
	var lost time.Duration
	for _, drop := range d.latest {
		lost += drop.length
	}
	d.unsteady = len(d.latest) > 0 && (d.unsteady || (len(d.latest) >= unsteadyDrops && lost >= unsteadyLoss))
	return missed
}

// noteGap accounts for the time before a frame, unless a status has.
func (c *Camera) noteGap(a *arrival) {
	var gap time.Duration
	if c.reading.State == string(detect.Watching) && c.continuity.pace.known && c.setup.Source.IsLive() {
		gap = c.continuity.gapBefore(a)
	}
	c.reading.Missed += c.dropouts.see(gap, c.period(), a.at)
	c.analyser.Unsteady = c.dropouts.unsteady
}
