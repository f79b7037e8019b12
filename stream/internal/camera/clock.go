package camera

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// offlineAfter is the least time for which a source sends nothing before the camera is offline.
	offlineAfter = 7 * time.Second
	// restateAfter is the least time between two statuses that differ only in their cause.
	restateAfter = 20 * time.Second
	// overloadLogPeriod is the least time between two warnings of dropped frames.
	overloadLogPeriod = time.Minute
)

// An outage is the time since the last frame that showed the camera to work.
type outage struct {
	lastFrame time.Time
	// cause is why the latest attempt ended, if one has. Certain says that the camera is
	// offline at once, since the fault is not one that passes by itself.
	cause   error
	certain bool
	// failed is when the first of those attempts ended.
	failed time.Time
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
	if c.outage.cause == nil {
		c.outage.failed = time.Now()
	}
	c.outage.cause = cause
	c.outage.certain = !errors.As(cause, new(*SourceError)) || errors.Is(cause, capture.ErrWrongLogin) ||
		errors.Is(cause, errOtherCertificate)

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
		case <-c.retry:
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
	c.checkpoint.keep(c.analyser.Detector(), c.analyser.Result().State, c.reading.Frames, now)
	if o := &c.overload; o.frames > o.logged && now.Sub(o.loggedAt) >= overloadLogPeriod {
		c.reporter.Warn("overloaded: dropping frames", "dropped", o.frames)
		o.logged, o.loggedAt = o.frames, now
	}
	if idle {
		if err := c.judgeSilence(now); err != nil {
			return err
		}
	}
	return c.analyser.Recorder.Release()
}

// judgeSilence says what it means that no frame has come since the last.
func (c *Camera) judgeSilence(now time.Time) error {
	if c.answers.isPolling() {
		c.outage.cause, c.outage.certain = nil, false
	}
	pace := &c.continuity.pace
	silence := now.Sub(pace.latest)
	// A stream's first frame is given time for a second to follow.
	starting := c.outage.blindness == nil && silence <= longestGap
	switch {
	case c.outage.certain || (c.isOverdue(now) && !starting):
		return c.stateOutage(now)
	case !pace.known && silence >= offlineAfter && c.outage.cause == nil &&
		(c.reading.Frames > 0 || c.answers.idle.Load()):
		return c.analyser.AssumeSlow(now) // it could be an hour before its frames show that
	}
	return nil
}

// isOverdue reports whether the camera has missed pictures, by its own pace.
func (c *Camera) isOverdue(now time.Time) bool {
	period, hasPictured := c.period(), c.reading.Frames > 0
	switch {
	case c.continuity.pace.known:
	case c.outage.cause == nil && (hasPictured || c.answers.idle.Load()):
		period = capture.SlowestPeriod // nothing has failed, so it may only be slow
	case hasPictured && now.Sub(c.outage.failed) < offlineAfter:
		return false
	}
	return now.Sub(c.outage.lastFrame) >= max(offlineAfter, patience(period))
}

// period returns the time between two pictures, as far as it has been seen or set.
func (c *Camera) period() time.Duration {
	period := c.continuity.pace.period()
	if c.setup != nil && c.answers.polled.Load() {
		return max(period, c.setup.Source.Settings().PollPeriod())
	}
	return period
}

// stateOutage says that the camera is offline, and says so again if the cause has changed.
func (c *Camera) stateOutage(now time.Time) error {
	failure := cmp.Or(c.outage.cause, errNoFrames)
	switch {
	case c.outage.blindness != nil && !c.outage.certain && now.Sub(c.continuity.pace.latest) < openTimeout:
		failure = c.outage.blindness
	case c.answers.isPolling():
		failure = errUnchanged
	case c.reading.Outage == "":
		c.answers.seen.Store(0) // any picture will show that the source is back
	}
	cause := failure.Error()
	c.reading.Outage, c.reading.Advice = cause, adviceFor(failure)
	sent := c.analyser.Status()
	restates := sent.Detail != cause && now.Sub(c.outage.stated) >= restateAfter
	if c.isPaused() || (sent.State == alert.Offline && !restates) {
		return nil
	}
	if sent.State == string(detect.Watching) { // it had stopped before it was found to have
		c.reading.Missed += max(0, now.Sub(c.continuity.pace.latest)-c.period())
	}
	c.outage.stated = now
	if err := c.analyser.Interrupt(now); err != nil {
		return err
	}
	return c.analyser.SendState(alert.Offline, cause, now)
}
