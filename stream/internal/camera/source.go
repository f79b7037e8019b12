package camera

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/async"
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
	// flowing is called at every picture.
	flowing  func()
	evidence evidenceStream
}

// produce reads the source until it ends. It returns nil only for the end of recordings.
func (p *producer) produce(ctx context.Context, setup *Setup) error {
	if setup.Source.IsLive() {
		return p.watchLive(ctx, setup)
	}
	clips, err := setup.Source.Clips()
	for i := 0; err == nil && (setup.Loop || i < len(clips)); i++ {
		err = p.play(ctx, clips[i%len(clips)])
	}
	return err
}

// watchLive reads a camera for as long as one connection lasts.
func (p *producer) watchLive(ctx context.Context, setup *Setup) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if setup.EvidenceSource.IsURL() {
		// A camera that is down, or refuses the login, is not dialled twice.
		p.flowing = sync.OnceFunc(func() {
			following.Go(func() { p.evidence.follow(ctx, p.camera, setup.EvidenceSource) })
		})
	}
	c := p.camera
	p.options.Seen = c.answers.seen.Load()
	defer c.answers.idle.Store(false)
	return c.connect(ctx, setup.Source, &c.watchdog, func(ctx context.Context, source capture.Source) error {
		return p.read(ctx, source, "", c.watchdog.feed)
	})
}

// A session reads a source whose certificate has been accepted. It feeds its watchdog every frame.
type session func(ctx context.Context, source capture.Source) error

// connect runs a session until the frames stop. It always returns an error.
func (c *Camera) connect(ctx context.Context, source capture.Source, dog *watchdog, read session) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := fmt.Errorf("%s: %w", source, errNoFrames)
	if source.IsPipeline() { // one with a mistake in it may start, and then wait for ever
		silence = fmt.Errorf("%w: try it with gst-launch-1.0, and see that its plug-ins are installed", silence)
	}
	timer := dog.guard(source, func() { cancel(silence) })
	defer timer.Stop()
	pinned, err := c.certificates.pin(ctx, source)
	if err != nil {
		return err
	}
	if err := read(ctx, pinned); err != nil {
		return err
	}
	return errors.New("the stream ended")
}

// play reads a recording at its own speed.
func (p *producer) play(ctx context.Context, clip archive.Clip) error {
	var start time.Time
	return p.read(ctx, capture.SourceOf(clip), clip.Name, func(f *capture.Frame) error {
		if start.IsZero() {
			start = time.Now()
		}
		if len(f.Pix) == 0 {
			return nil // waking for a skipped frame would be work for nothing
		}
		wait := time.Until(start.Add(f.Time))
		if wait <= 0 {
			return ctx.Err()
		}
		if p.options.Batched.Load() {
			wait += capture.BatchTime // the frames that fall due meanwhile then come at once
		}
		return async.Sleep(ctx, wait)
	})
}

// read queues the pictures of one stream. It calls pace before every frame.
func (p *producer) read(
	ctx context.Context, source capture.Source, clip string, pace func(*capture.Frame) error,
) error {
	c := p.camera
	c.streams++
	var logged string
	for f, err := range c.reader.Frames(ctx, source, p.options) {
		if err == nil {
			err = pace(f)
		}
		if err != nil {
			return err
		}
		c.noteLag(f)
		switch {
		case f.Idle:
			c.answers.note(f)
		case f.Unreadable:
			c.reporter.CountDropped("unreadable_frames", 1)
			if f.Damage != logged {
				c.reporter.Warn("damaged frame", "clip", clip, "frame", f.Number, "cause", f.Damage)
			}
			logged = f.Damage
		case len(f.Pix) > 0:
			p.options.Grid = f.Grid // later clips must fit the same detector
			p.flowing()
			p.evidence.substitute(f)
			p.queue.push(arrival{Frame: *f, at: time.Now(), clip: clip, stream: c.streams})
		}
	}
	return nil
}

var errLagging = errors.New("use a smaller stream, a lower frame rate or hardware decoding")

// noteLag reports the frames that were skipped before one.
func (c *Camera) noteLag(f *capture.Frame) {
	if f.Skipped == 0 {
		c.lagging.Report(nil)
		return
	}
	c.reporter.CountDropped("undecoded_frames", int64(f.Skipped))
	c.lagging.Report(errLagging)
}
