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
	// The frame with that stamp was at stampedAt, and unstamped have come since.
	stampedAt time.Duration
	unstamped int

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

// tick returns the time of a frame with some time of arrival, and a stamp if it is timed.
func (c *clock) tick(stamp time.Duration, timed bool, arrival time.Time) time.Duration {
	waited, first := arrival.Sub(c.arrival), c.arrival.IsZero()
	c.arrival = arrival
	if first {
		c.auditStart, c.stamp, c.stampedAt = arrival, stamp, c.now
		return c.now
	}
	// To start again from a stamp that is repeated would gain a frame's time for good.
	timed = timed && stamp != c.stamp
	advance := c.step
	c.unstamped++
	each := (stamp - c.stamp) / time.Duration(c.unstamped)
	if timed && !c.fixed && each >= period(fastestFPS) && each <= period(slowestFPS) {
		c.step = each
		advance = max(c.stampedAt+stamp-c.stamp-c.now, period(fastestFPS))
	}
	if c.live {
		c.audit(arrival)
	}
	if !c.fixed && (c.byArrival || c.distrusted) {
		advance = waited
	}
	c.now += advance
	if timed {
		c.stamp, c.stampedAt, c.unstamped = stamp, c.now, 0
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

// isFar reports whether the frame that follows a time by about a step is sure not to be due.
func (p *pacer) isFar(now, step time.Duration) bool { return !p.every && now+2*step < p.next }

// A metronome holds frames back until their times. The zero value is before the first.
type metronome struct{ zero time.Time }

func (m *metronome) await(stamp time.Duration) {
	// After a longer wait or delay than this, the time stamps have jumped or the stream has stalled.
	const longestWait = 2 * time.Second
	if wait := time.Until(m.zero.Add(stamp)); wait > longestWait || wait < -longestWait {
		m.zero = time.Now().Add(-stamp)
	} else {
		time.Sleep(wait)
	}
}
