package camera

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// offlineAfter is how long a source may send nothing before the camera is offline.
	offlineAfter = 7 * time.Second
	// restateAfter is the least time between two statuses that differ only in their cause.
	restateAfter = 20 * time.Second
	// overloadLogPeriod is the least time between two warnings of dropped frames.
	overloadLogPeriod = time.Minute
)

// An outage is the time since the last frame at which movement could be measured.
type outage struct {
	lastFrame time.Time
	// cause is why the latest attempt ended, if one has. Certain says that the camera is
	// offline at once, since the fault is not one that passes by itself.
	cause   error
	certain bool
	// blindness is why the frames that have come since were of no use.
	blindness error
	// stated is when a status last gave the cause.
	stated time.Time
}

// An overload counts the frames that were dropped because detection fell behind.
type overload struct {
	frames, logged int64
	loggedAt       time.Time
}

// Wait spends the time between two attempts, of which the last ended with cause. The camera
// meanwhile says that it is offline, and heeds its controls. An error is the sink's.
func (c *Camera) Wait(ctx context.Context, d time.Duration, cause error) error {
	if c.outage.cause == nil || cause.Error() != c.outage.cause.Error() {
		c.reporter.Warn("trying again", "cause", cause.Error())
	}
	c.outage.cause = cause
	c.outage.certain = !errors.As(cause, new(*SourceError)) || errors.Is(cause, capture.ErrWrongLogin) || errors.Is(cause, errOtherCertificate)

	over, ticker := time.After(d), time.NewTicker(tickPeriod)
	defer ticker.Stop()
	for {
		if err := c.step(func() error { return c.tick(true) }); err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-over:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// tick does what is due by the clock. Idle says that no frame is waiting.
func (c *Camera) tick(idle bool) error {
	now := time.Now()
	c.monitor.expireLooking(now)
	c.checkpoint.keep(c.analyser.Detector(), c.analyser.Result().State, now)
	if o := &c.overload; o.frames > o.logged && now.Sub(o.loggedAt) >= overloadLogPeriod {
		c.reporter.Warn("overloaded: dropping frames", "dropped", o.frames)
		o.logged, o.loggedAt = o.frames, now
	}
	// A stream's first frame is given time for a second to follow.
	starting := c.outage.blindness == nil && now.Sub(c.lastArrival) <= longestGap
	if idle && (c.outage.certain || (now.Sub(c.outage.lastFrame) >= offlineAfter && !starting)) {
		if err := c.stateOutage(now); err != nil {
			return err
		}
	}
	return c.analyser.Recorder.Release()
}

// stateOutage says that the camera is offline, and says so again if the cause has changed.
func (c *Camera) stateOutage(now time.Time) error {
	failure := cmp.Or(c.outage.cause, errNoFrames)
	if c.outage.blindness != nil && !c.outage.certain && now.Sub(c.lastArrival) < openTimeout {
		failure = c.outage.blindness
	}
	cause := failure.Error()
	c.reading.Outage, c.reading.Advice = cause, adviceFor(failure)
	sent := c.analyser.Status()
	restates := sent.Detail != cause && now.Sub(c.outage.stated) >= restateAfter
	if c.isPaused() || (sent.State == alert.Offline && !restates) {
		return nil
	}
	c.outage.stated = now
	return cmp.Or(c.analyser.Interrupt(now), c.analyser.SendState(alert.Offline, cause, now))
}
