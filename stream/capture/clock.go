package capture

import (
	"fmt"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

const (
	// Frame rates outside this range are taken for lies.
	slowestFPS, fastestFPS = 0.01, 500
	fallbackFPS            = 25

	// A camera's time stamps are compared with the wall clock over each
	// auditPeriod, and dropped while they run fast or slow by auditRatio.
	auditPeriod = 3 * time.Second
	auditRatio  = 1.35
)

// CheckFPS reports why fps cannot be a source's frame rate. Zero leaves it to
// the source.
func CheckFPS(fps float64) error {
	if fps != 0 && !(fps >= slowestFPS && fps <= fastestFPS) {
		return fmt.Errorf("fps %g is not between %g and %d", fps, slowestFPS, fastestFPS)
	}
	return nil
}

// A clock gives each frame its time in the stream. It prefers time stamps, which
// know of lost frames and not of network jitter, but never runs backwards.
type clock struct {
	fixed, live bool
	// byArrival times frames by the wall clock for good, and distrusted for now.
	byArrival, distrusted bool

	now, step time.Duration
	stamp     time.Duration
	arrival   time.Time

	stamped    time.Duration // how far the stamps have gone since auditStart
	auditStart time.Time
}

// newClock takes the frame rate that the user gave, or zero, and the source's.
func newClock(given, claimed float64, live bool) clock {
	switch {
	case given > 0:
		return clock{fixed: true, step: period(given)}
	case claimed >= slowestFPS && claimed <= fastestFPS:
		return clock{live: live, step: period(claimed)}
	}
	return clock{live: live, step: period(fallbackFPS)}
}

// tick returns the time of a frame with the given stamp and time of arrival.
func (c *clock) tick(stamp time.Duration, arrival time.Time) time.Duration {
	stamped := stamp - c.stamp
	waited := arrival.Sub(c.arrival)
	first := c.arrival.IsZero()
	c.stamp, c.arrival = stamp, arrival
	if first {
		c.auditStart = arrival
		return c.now
	}
	if !c.fixed && stamped >= period(fastestFPS) && stamped <= period(slowestFPS) {
		c.step = stamped
	}
	if c.live {
		c.audit(arrival)
	}
	if !c.fixed && (c.byArrival || c.distrusted) {
		c.now += waited
	} else {
		c.now += c.step
	}
	return c.now
}

func (c *clock) audit(arrival time.Time) {
	c.stamped += c.step
	if wall := arrival.Sub(c.auditStart); wall >= auditPeriod {
		ratio := float64(c.stamped) / float64(wall)
		c.distrusted = ratio > auditRatio || ratio < 1/auditRatio
		c.stamped, c.auditStart = 0, arrival
	}
}

// A pacer picks the frames to analyse: those nearest to each [detect.Interval].
type pacer struct {
	next, previous time.Duration
	// every picks them all.
	every bool
}

func (p *pacer) due(now time.Duration) bool {
	early := min(now-p.previous, detect.Interval) / 2
	p.previous = now
	if now+early < p.next && !p.every {
		return false
	}
	p.next += detect.Interval
	if p.next < now+detect.Interval/2 {
		p.next = now + detect.Interval
	}
	return true
}
