package sense

import "time"

const (
	// Interval is the usual stream time between frames.
	Interval = 100 * time.Millisecond
	// longestGap is the most time between two frames over which movement is measured.
	longestGap = 1500 * time.Millisecond
	// slowest is the most footage that one frame stands for.
	slowest = time.Hour
)

// A Pace tells a slow camera from one that has lost some frames. The zero value is before
// the first frame.
type Pace struct {
	frames int
	// last is the time of the latest frame, and gap that since the one before.
	last, gap time.Duration
	// Period is the time between a slow camera's frames, and zero for any other.
	Period time.Duration
}

// Advance takes in a frame's time. It takes two long gaps in a row to make a camera slow,
// unless they are its first.
func (p *Pace) Advance(now time.Duration) {
	p.frames++
	if p.frames == 1 {
		p.last, p.gap = now, slowest
		return
	}
	gap := now - p.last
	p.Period = min(gap, p.gap, slowest)
	if p.Period <= longestGap {
		p.Period = 0
	}
	p.last, p.gap = now, gap
}

// Slow reports whether frames come too far apart for movement to be measured.
func (p *Pace) Slow() bool { return p.Period > 0 }

// Known reports whether there have been two frames.
func (p *Pace) Known() bool { return p.frames > 1 }
