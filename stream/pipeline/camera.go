package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// offlineAfter is how long a camera may send nothing. Less is a blip.
const offlineAfter = 7 * time.Second

// A Camera is a pipeline on a live source, or on clips played at their own speed.
type Camera struct {
	Config
	Source capture.Source
	// Checkpoint, if not empty, is the file that keeps what has been learned. If
	// it exists, it takes the place of Model.
	Checkpoint string
}

// Run watches until ctx ends, or the clips do. It outlasts any failure of a live
// source. The sink must not block.
func (c Camera) Run(ctx context.Context) error {
	c.Settings.Live = true
	p, err := newPipeline(c.Config)
	if err != nil {
		return err
	}
	p.Log = p.Log.With("camera", c.Camera)
	var clips []capture.Clip
	if !c.Source.IsLive() {
		if clips, err = capture.FindClips(c.Source.String()); err != nil {
			return err
		}
	}
	w := &watcher{pipeline: p, checkpoint: checkpoint{path: c.Checkpoint, log: p.Log}}
	restored := w.checkpoint.load()
	p.Model = cmp.Or(restored, p.Model)

	err = w.run(ctx, c.Source, clips)
	if errors.Is(err, ErrOtherScene) && restored != nil {
		w.checkpoint.setAside(err)
		p.Model = c.Model
		err = w.run(ctx, c.Source, clips)
	}
	if errors.Is(err, ErrOtherScene) {
		return fmt.Errorf("%s: %w", c.Source, err)
	}
	return err
}

// A watcher feeds a pipeline from a reader, and minds the time.
type watcher struct {
	*pipeline
	checkpoint checkpoint
	reader     *reader

	// stream is that of the latest frame, and familiar that of the latest to show
	// the learned view.
	stream, familiar int
	heard            time.Time
	dropped          int64
	// dropsReported is when the log last told of dropped frames.
	dropsReported time.Time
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
		} else if err := w.reader.play(reading, clips); reading.Err() == nil {
			readErr = err
		}
	})
	err := w.watch()
	stop()
	wg.Wait()

	err = cmp.Or(err, readErr, w.interrupt(time.Now()))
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
			err := w.take(a)
			w.reader.queue.spare <- a
			if err != nil {
				return err
			}
		case now := <-tick.C:
			if err := w.mind(now); err != nil {
				return err
			}
		}
	}
}

func (w *watcher) take(a *arrival) error {
	if a.stream != w.stream {
		if err := w.interrupt(a.at); err != nil {
			return err
		}
	}
	w.stream, w.clip, w.heard = a.stream, a.clip, a.at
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
	w.checkpoint.keep(w.detector, w.result.State == detect.Watching, now)
	if dropped := w.reader.queue.dropped.Load(); dropped > w.dropped && now.Sub(w.dropsReported) >= time.Minute {
		w.Log.Warn("overloaded: dropping frames", "dropped", dropped)
		w.dropped, w.dropsReported = dropped, now
	}
	if now.Sub(w.heard) < offlineAfter || len(w.reader.queue.frames) > 0 || w.state == alert.Offline {
		return nil
	}
	detail := "no frames are coming"
	if failure := w.reader.failure.Load(); failure != nil {
		detail = *failure
	}
	return cmp.Or(w.interrupt(now), w.announceState(alert.Offline, 0, detail, now))
}
