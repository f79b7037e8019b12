package camera

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// longestGap is the most time between two frames over which the detector measures movement.
	longestGap = 1500 * time.Millisecond
	// paceGaps is how many of the latest gaps make the pace.
	paceGaps = 5
)

// A pace is how often a camera gives a picture. It is learned from their times of arrival,
// across connections, so a camera that slows down is soon given the time that it needs.
type pace struct {
	latest time.Time
	gaps   []time.Duration
	known  bool
}

// note takes the next picture.
func (p *pace) note(at time.Time) {
	gap, isFirst := at.Sub(p.latest), p.latest.IsZero()
	p.latest = at
	if isFirst {
		return
	}
	if len(p.gaps) == paceGaps {
		p.gaps = slices.Delete(p.gaps, 0, 1)
	}
	p.gaps = append(p.gaps, gap)
	// The first gap may be what was left of a period, and a few short ones an opening burst.
	p.known = len(p.gaps) == paceGaps || (len(p.gaps) > 1 && slices.Max(p.gaps[1:]) > longestGap)
}

// period returns the time between two pictures, as far as it has been seen.
func (p *pace) period() time.Duration {
	var longest, second time.Duration
	for _, gap := range p.gaps {
		second = max(second, min(gap, longest))
		longest = max(longest, gap)
	}
	if len(p.gaps) == paceGaps {
		return min(second, capture.SlowestPeriod) // one long gap is an outage, and no pace
	}
	return min(longest, capture.SlowestPeriod)
}

// allowed is the period, or the slowest that is watched while that is not known.
func (p *pace) allowed() time.Duration {
	if !p.known {
		return capture.SlowestPeriod
	}
	return p.period()
}

// isFast reports whether the camera is known to show movement.
func (p *pace) isFast() bool { return p.allowed() <= longestGap }

// patience returns the silence in which a camera has missed two pictures, with time to spare.
func patience(period time.Duration) time.Duration { return period * 5 / 2 }
