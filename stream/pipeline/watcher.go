package pipeline

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// offlineAfter is how long a camera may send nothing. Less is a blip.
const offlineAfter = 7 * time.Second

// A watcher feeds a pipeline from a reader, and minds the time.
type watcher struct {
	*pipeline
	checkpoint checkpoint
	reader     *reader
	loop       bool

	console *Console
	// obeyed are the console's controls that are in force.
	obeyed    *Controls
	paused    bool
	stopwatch stopwatch

	// stream is that of the latest frame, and familiar that of the latest to show
	// the learned view.
	stream, familiar int
	heard            time.Time
	// reported is the count of dropped frames that the log last gave, and when.
	reported      int64
	dropsReported time.Time
}

func newWatcher(p *pipeline, c Camera) *watcher {
	w := &watcher{pipeline: p, loop: c.Loop, console: cmp.Or(c.Console, new(Console))}
	p.dated = true
	w.checkpoint = checkpoint{store: c.Store, name: "models/" + c.Camera + ".model", period: cmp.Or(c.SavePeriod, defaultSavePeriod), log: p.Log}
	w.console.mu.Lock()
	defer w.console.mu.Unlock()
	if w.console.reading.Spent == nil {
		w.console.reading.Spent = map[string]time.Duration{}
	}
	w.stopwatch.spent, p.trace = w.console.reading.Spent, w.stopwatch.lap
	return w
}

func (w *watcher) run(ctx context.Context, source capture.Source, clips []capture.Clip) error {
	w.reader = &reader{options: w.captureOptions(), queue: newQueue(), log: w.Log}
	reading, stop := context.WithCancel(ctx)
	var wg sync.WaitGroup
	var readErr error
	wg.Go(func() {
		defer close(w.reader.queue.frames)
		defer w.reader.decoder.Close()
		if source.IsLive() {
			w.reader.follow(reading, source)
		} else if err := w.reader.play(reading, clips, w.loop); reading.Err() == nil {
			readErr = err
		}
	})
	err := w.watch()
	stop()
	wg.Wait()

	w.console.mu.Lock()
	w.console.detector, w.console.reading.State, w.console.reading.Alerting = nil, alert.Offline, false
	w.console.mu.Unlock()
	err = cmp.Or(err, readErr, w.interrupt(time.Now()), w.recorder.drain(ctx))
	w.checkpoint.finish(w.detector)
	w.forget()
	return err
}

// watch returns when the reader does.
func (w *watcher) watch() error {
	tick := time.NewTicker(time.Second / 2)
	defer tick.Stop()
	w.heard = time.Now()
	for {
		select {
		case a, ok := <-w.reader.queue.frames:
			if !ok {
				return nil
			}
			err := w.step(func() error { return w.take(a) })
			w.reader.queue.spare <- a
			if err != nil {
				return err
			}
		case now := <-tick.C:
			if err := w.step(func() error { return w.mind(now) }); err != nil {
				return err
			}
		}
	}
}

// step does some work with the console locked: under its controls, and for its reading.
func (w *watcher) step(work func() error) error {
	c := w.console
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.controls != w.obeyed {
		if err := w.obey(c.controls); err != nil {
			return err
		}
	}
	err := work()
	r := &c.reading
	r.State, r.Detail, r.Score, r.Alerting = w.state, w.detail, w.result.Score, len(w.result.Open) > 0
	r.Dropped += w.reader.queue.dropped.Swap(0)
	c.detector = w.detector
	if w.detector != nil {
		r.Progress, r.History = w.detector.Progress(), w.detector.History()
	}
	return err
}

func (w *watcher) obey(c *Controls) error {
	w.obeyed, w.Settings, w.Normal, w.zones, w.paused = c, c.Settings, c.Normal, c.Settings.Zones, c.Paused
	if w.Settings.Live = true; w.detector != nil {
		w.detector.Trust(w.Normal)
		if err := w.detector.Adjust(w.Settings); err != nil {
			return err
		}
	}
	if now := time.Now(); w.paused {
		return cmp.Or(w.interrupt(now), w.announceState(alert.Paused, 0, "", now))
	}
	return nil
}

// take deals with a frame, and accounts for it.
func (w *watcher) take(a *arrival) (err error) {
	r := &w.console.reading
	w.heard, w.stopwatch.last = a.at, time.Now()
	r.Spent["decode"] += a.Cost
	if !w.paused {
		err = w.analyse(a)
		w.stopwatch.lap("publish")
	}
	w.console.shot = ShotOf(&a.Frame, w.result)
	r.Frames, r.Size, r.Lag = r.Frames+1, a.Size, time.Since(a.at)
	r.Muted += int64(w.result.Muted)
	if w.result.Refitted {
		r.Refits++
	}
	for _, c := range w.result.Changes {
		if c.Phase == detect.Started {
			r.Events++
		}
	}
	return err
}

func (w *watcher) analyse(a *arrival) error {
	if a.stream != w.stream {
		if err := w.interrupt(a.at); err != nil {
			return err
		}
	}
	w.stream, w.position.clip = a.stream, a.clip
	if err := w.feed(&a.Frame, a.at); err != nil {
		return err
	}
	// OpenCV may garble a stream without a word, as when H.265's height falls.
	// So a strange view is believed only on a new connection.
	if !w.result.Unfamiliar {
		w.familiar = a.stream
	} else if w.familiar == a.stream {
		w.reader.reopen.Store(int64(a.stream))
	}
	return nil
}

// mind does what is due by the clock.
func (w *watcher) mind(now time.Time) error {
	w.checkpoint.keep(w.detector, w.result.State, now)
	if dropped := w.console.reading.Dropped; dropped > w.reported && now.Sub(w.dropsReported) >= time.Minute {
		w.Log.Warn("overloaded: dropping frames", "dropped", dropped)
		w.reported, w.dropsReported = dropped, now
	}
	if now.Sub(w.heard) < offlineAfter || len(w.reader.queue.frames) > 0 || w.state == alert.Offline || w.paused {
		return w.recorder.release()
	}
	detail := "no frames are coming"
	if failure := w.reader.failure.Load(); failure != nil {
		detail = *failure
	}
	return cmp.Or(w.interrupt(now), w.announceState(alert.Offline, 0, detail, now))
}
