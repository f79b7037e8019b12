package camera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/retry"
)

const (
	// A camera may take a whole group of pictures to start, but not to go on. The second
	// is shorter than FFmpeg's own time-out, after which it delivers stale frames.
	openTimeout = 20 * time.Second
	readTimeout = 4 * time.Second
)

var errNoFrames = errors.New("no frames are coming")

// A SourceError is a failure to get frames. The next attempt may well succeed.
type SourceError struct{ error }

func (e *SourceError) Unwrap() error { return e.error }

// A producer fills a queue from a source, on a goroutine of its own.
type producer struct {
	camera  *Camera
	options capture.Options
	queue   *frameQueue
}

// produce reads the source until it ends. It returns nil only for the end of recordings.
func (p *producer) produce(ctx context.Context, setup *Setup) error {
	if setup.Source.IsLive() {
		return p.connect(ctx, setup.Source)
	}
	clips, err := setup.Source.Clips()
	for i := 0; err == nil && (setup.Loop || i < len(clips)); i++ {
		err = p.play(ctx, clips[i%len(clips)])
	}
	return err
}

// connect reads a camera for as long as one connection lasts.
func (p *producer) connect(ctx context.Context, source capture.Source) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(openTimeout, func() { cancel(fmt.Errorf("%s: %w", source, errNoFrames)) })
	defer watchdog.Stop()
	err := p.read(ctx, source, "", func(*capture.Frame) error {
		watchdog.Reset(readTimeout)
		return nil
	})
	return cmp.Or(err, errors.New("the stream ended"))
}

// play reads a recording at its own speed.
func (p *producer) play(ctx context.Context, clip capture.Clip) error {
	var start time.Time
	return p.read(ctx, clip.Source(), clip.Name, func(f *capture.Frame) error {
		if start.IsZero() {
			start = time.Now()
		}
		return retry.Sleep(ctx, time.Until(start.Add(f.Time)))
	})
}

// read queues the pictures of one stream. It calls pace before every frame.
func (p *producer) read(ctx context.Context, source capture.Source, clip string, pace func(*capture.Frame) error) error {
	c := p.camera
	c.streams++
	var logged string
	for f, err := range c.reader.Frames(ctx, source, p.options) {
		if err == nil {
			err = pace(f)
		}
		switch {
		case err != nil:
			return err
		case f.Unreadable:
			c.reporter.CountDropped("unreadable_frames", 1)
			if f.Damage != logged {
				c.reporter.Warn("damaged frame", "clip", clip, "frame", f.Number, "cause", f.Damage)
			}
			logged = f.Damage
		case len(f.Pix) > 0:
			p.options.Grid = f.Grid // later clips must fit the same detector
			p.queue.push(arrival{Frame: *f, at: time.Now(), clip: clip, stream: c.streams})
		}
	}
	return nil
}

// Probe makes one attempt to read a picture and to start a detector on it, and returns the
// picture's size.
func Probe(ctx context.Context, setup Setup, reader capture.FrameReader) (_ image.Point, err error) {
	defer func() {
		if err != nil {
			err = redacted(setup.Source, err)
		}
	}()
	source := setup.Source
	if !source.IsLive() {
		clips, err := source.Clips()
		if err != nil {
			return image.Point{}, err
		}
		source = clips[0].Source()
	}
	analyser := analyse.New(analyse.Options{})
	analyser.Setup = setup.Setup
	defer analyser.Reset()

	silent := fmt.Errorf("%s: %w", source, errNoFrames)
	ctx, cancel := context.WithTimeoutCause(ctx, openTimeout, silent)
	defer cancel()
	for f, err := range reader.Frames(ctx, source, analyser.CaptureOptions()) {
		if err != nil {
			return image.Point{}, err
		}
		if len(f.Pix) > 0 {
			return f.Size, analyser.Start(f)
		}
	}
	return image.Point{}, silent
}
