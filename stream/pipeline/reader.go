package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/wait"
)

const (
	// A camera may take a whole group of pictures to start, but not to go on. The
	// second is shorter than FFmpeg's own, after which it delivers stale frames.
	openTimeout, readTimeout = 20 * time.Second, 4 * time.Second
	// With the jitter, a camera is tried again within 3 s.
	firstRetry, longestRetry = 250 * time.Millisecond, 2 * time.Second
)

// A reader keeps a queue supplied from one source.
type reader struct {
	decoder capture.Decoder
	options capture.Options
	queue   *queue
	log     *slog.Logger
	stream  int
	// failure holds why the latest attempt ended.
	failure atomic.Pointer[string]
	// reopen asks for a new connection in place of the stream of that number.
	reopen atomic.Int64
}

// follow reads a camera until ctx ends, and reconnects whenever it fails.
func (r *reader) follow(ctx context.Context, source capture.Source) {
	retry := backoff.NewExponentialBackOff()
	retry.InitialInterval, retry.MaxInterval = firstRetry, longestRetry
	for {
		began := time.Now()
		failure := r.connect(ctx, source).Error()
		if ctx.Err() != nil {
			return
		}
		if last := r.failure.Swap(&failure); last == nil || *last != failure {
			r.log.Warn("reconnecting", "cause", failure)
		}
		if time.Since(began) > openTimeout {
			retry.Reset()
		}
		if wait.For(ctx, retry.NextBackOff()) != nil {
			return
		}
	}
}

// connect makes one attempt at a camera, and returns why it ended.
func (r *reader) connect(ctx context.Context, source capture.Source) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(openTimeout, func() { cancel(fmt.Errorf("%s: no frames are coming", source)) })
	defer watchdog.Stop()
	return cmp.Or(r.read(ctx, source, "", func(*capture.Frame) error {
		watchdog.Reset(readTimeout)
		r.failure.Store(nil)
		if r.reopen.Load() == int64(r.stream) {
			return fmt.Errorf("%s: the view changed", source)
		}
		return nil
	}), errors.New("the stream ended"))
}

// play reads recordings at their own speed, once or for ever.
func (r *reader) play(ctx context.Context, clips []capture.Clip, loop bool) error {
	for i := 0; loop || i < len(clips); i++ {
		clip := clips[i%len(clips)]
		var start time.Time
		err := r.read(ctx, clip.Source(), clip.Name, func(f *capture.Frame) error {
			if start.IsZero() {
				start = time.Now()
			}
			return wait.For(ctx, time.Until(start.Add(f.Time)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// read queues the pictures of one stream. It calls pace before every frame.
func (r *reader) read(ctx context.Context, source capture.Source, clip string, pace func(*capture.Frame) error) error {
	r.stream++
	var reported string
	for f, err := range r.decoder.Frames(ctx, source, r.options) {
		if err == nil {
			err = pace(f)
		}
		if err != nil {
			return err
		}
		if f.Unreadable {
			if f.Damage != reported {
				r.log.Warn("damaged frame", "clip", clip, "frame", f.Number, "cause", f.Damage)
			}
			reported = f.Damage
			continue
		}
		if len(f.Pix) > 0 {
			r.options.Grid = f.Grid
			r.queue.put(arrival{Frame: *f, at: time.Now(), clip: clip, stream: r.stream})
		}
	}
	return nil
}
