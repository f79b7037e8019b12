package camera

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/record"
)

const (
	// tickPeriod is how often a camera does what is due by the clock.
	tickPeriod = time.Second / 2
	// promptFrom is the score from which frames no longer wait for each other.
	promptFrom = 0.8
	// cuesPeriod is how often the detector is asked for its cues, since that allocates.
	cuesPeriod = 5 * time.Second
)

// consume analyses the frames of one attempt at the source.
func (c *Camera) consume(ctx context.Context) error {
	p := &producer{camera: c, options: c.analyser.CaptureOptions(), queue: newFrameQueue(), flowing: func() {}}
	p.options.Batched = &c.batched
	if p.options.Looking == nil {
		p.options.Looking = &c.monitor.looking
	}
	ctx, stop := context.WithCancel(ctx)
	setup, produced := c.setup, make(chan struct{})
	var failure error
	go func() {
		defer close(produced)
		failure = p.produce(ctx, setup)
	}()
	err := c.drain(p.queue, produced)
	stop()
	<-produced
	if err == nil && failure != nil {
		return &SourceError{failure}
	}
	return err
}

// drain takes frames from the queue, until its producer has ended and it is empty.
func (c *Camera) drain(queue *frameQueue, produced <-chan struct{}) (err error) {
	ticker := time.NewTicker(tickPeriod)
	defer ticker.Stop()
	for err == nil {
		select {
		case <-queue.ready:
			err = c.step(func() error { return c.advance(queue) })
			ticker.Reset(tickPeriod) // the clock needs no wake-up of its own while frames come
		case <-ticker.C:
			err = c.step(func() error { return c.tick(queue.isEmpty()) })
		case <-produced:
			if queue.isEmpty() {
				return nil
			}
		}
	}
	return err
}

// advance takes a frame, and then does what is due by the clock.
func (c *Camera) advance(queue *frameQueue) error {
	if err := c.takeFrom(queue); err != nil {
		return err
	}
	return c.tick(queue.isEmpty())
}

// step does some work on the detector under the latest controls, and publishes the outcome.
func (c *Camera) step(work func() error) error {
	c.monitor.analysing.Lock()
	defer c.monitor.analysing.Unlock()
	err := c.applyControls()
	if err == nil {
		err = work()
	}
	status, result := c.analyser.Status(), c.analyser.Result()
	c.readCues(status)
	c.reading.At, c.reading.TimeZone = time.Now(), c.analyser.Setup.ZoneName()
	c.reading.State, c.reading.Detail, c.reading.Slow = status.State, status.Detail, status.Slow
	c.reading.Score, c.reading.Alerting = result.Score, len(result.Open) > 0
	c.reading.Masked, c.reading.Hidden, c.reading.Dark = result.Masked, result.Hidden, result.Dark
	c.reading.Unsteady = status.Unsteady
	if status.State == alert.Offline {
		c.reading.Detail = c.reading.Outage // its present cause, which may not have been sent yet
	}
	detector := c.analyser.Detector()
	if detector != nil {
		c.reading.Progress, c.reading.History = detector.Progress(), detector.History()
		c.analyser.Setup.Model = nil // the detector has all that it held, which may be 16 MB
	} else if model := c.analyser.Setup.Model; model != nil {
		c.reading.History = model.Footage()
	}
	// Frames come one by one from when something is nearly unusual, and while someone looks.
	isCalm := result.Score < promptFrom && len(result.Open) == 0
	c.batched.Store(isCalm && c.continuity.pace.isFast() && !c.monitor.looking.Load())
	c.monitor.hold(detector, c.analyser.Setup.Model)
	return errors.Join(err, c.publish())
}

// readCues keeps the reading's cues up to date with a status that it has yet to take.
func (c *Camera) readCues(next alert.Status) {
	if next.State != c.reading.State || next.Slow != c.reading.Slow || time.Since(c.cuesRead) >= cuesPeriod {
		c.reading.Cues = c.analyser.Cues()
		if detector := c.analyser.Detector(); detector != nil {
			c.reading.Learning = append([]string{}, detector.Learning()...)
		}
		c.cuesRead = time.Now()
	}
}

func (c *Camera) applyControls() error {
	controls, err := c.controller.Present()
	if err != nil || controls == c.applied || c.setup == nil {
		return err
	}
	c.applied = controls
	settings := controls.Settings
	settings.Live = true
	if err := c.analyser.Adjust(settings, controls.Normal, controls.Wanted); err != nil {
		return err
	}
	now, wasPaused := time.Now(), c.analyser.Status().State == alert.Paused
	switch {
	case controls.Paused && !wasPaused:
		if err := c.analyser.Interrupt(now); err != nil {
			return err
		}
		return c.analyser.SendState(alert.Paused, "", now)
	case !controls.Paused && wasPaused && c.isBetweenStills():
		return c.analyser.Restate(now) // its next picture would say so too late
	}
	return nil
}

// isBetweenStills reports whether the camera works, though its next picture may be far off.
func (c *Camera) isBetweenStills() bool {
	return !c.continuity.pace.isFast() && c.reading.Frames > 0 && c.reading.Outage == ""
}

func (c *Camera) isPaused() bool { return c.applied != nil && c.applied.Paused }

// takeFrom deals with the queue's oldest frame, and accounts for it.
func (c *Camera) takeFrom(queue *frameQueue) error {
	a, dropped := queue.pop()
	c.reading.Dropped += dropped.all
	c.overload.frames += dropped.overloaded
	if a == nil {
		return nil
	}
	defer queue.recycle(a)
	c.stageEnds = time.Now()
	c.reading.Spent["decode"] += a.Cost
	c.noteGap(a)
	works, cause := c.continuity.check(a, c.setup.Source.IsLive())
	// One frame must not bring a fast camera back from offline.
	if !c.isPaused() && (works || (cause == nil && c.reading.Outage == "")) {
		if err := c.analyse(a); err != nil {
			return err
		}
		c.endStage("publish")
		c.countVerdict(c.analyser.Result())
	}
	if works {
		c.outage = outage{lastFrame: a.at}
		c.reading.Outage = ""
	}
	c.outage.blindness = cmp.Or(cause, c.outage.blindness)
	c.reading.Size, c.reading.Lag = a.Size, time.Since(a.at)
	c.reading.PictureAt = a.at
	if c.continuity.pace.known {
		c.reading.Period = c.period()
	}
	c.reading.Frames++
	if a.Picture != nil {
		c.monitor.shot.Store(&timedShot{record.ShotOf(&a.Frame, c.analyser.Result()), a.at})
	}
	return nil
}

func (c *Camera) analyse(a *arrival) error {
	if c.run != c.continuity.run {
		if err := c.analyser.Interrupt(a.at); err != nil {
			return err
		}
		c.run = c.continuity.run
		c.analyser.Enter(analyse.Position{Clip: a.clip})
	}
	return c.analyser.Feed(&a.Frame, a.at, true)
}

func (c *Camera) countVerdict(result *detect.Result) {
	r := &c.reading
	r.Muted += int64(result.Muted)
	if result.Joined > 0 {
		c.reporter.CountDropped("events", int64(result.Joined))
	}
	if result.SkipsLabels {
		c.skipping.Report(errSkipping)
	} else {
		c.skipping.Report(nil)
	}
	if result.State == detect.Moved {
		r.MovedAt = time.Now()
	}
	if result.Refitted {
		r.Refits++
	}
	for _, change := range result.Changes {
		if change.Phase == detect.Started {
			r.Events++
		}
	}
}

var errSkipping = errors.New("the network has more to look at than this machine has time for")

// endStage adds the time since the last stage ended to a stage's total.
func (c *Camera) endStage(stage detect.Stage) {
	now := time.Now()
	c.reading.Spent[string(stage)] += now.Sub(c.stageEnds)
	c.stageEnds = now
}
