package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// An Observer sees every frame of a recording, with the verdict that stands for
// it: a skipped or unreadable frame has that of the frame before. Both are valid
// only during the call.
type Observer func(clip capture.Clip, f *capture.Frame, r *detect.Result) error

// Replay runs the pipeline over recordings, flat out and reproducibly. With a
// model each clip starts from it, unless they are [Config.Continuous]. Otherwise
// the detector learns as it goes.
//
// A clip that breaks off is used as far as it goes, and so are those after it.
// The error is then a [capture.DamageError].
func Replay(ctx context.Context, clips []capture.Clip, c Config, observe Observer) error {
	c.Settings.Live = false
	p, err := newPipeline(c)
	if err != nil {
		return err
	}
	defer p.forget()
	return p.replay(ctx, clips, observe)
}

// trainingWarmup is how much of its footage [Train] takes for normal, since an
// early fit would withhold what it finds odd. It watches the rest as a camera
// would, which gives the model its history.
const trainingWarmup = 30 * time.Minute

// Train learns a model from mostly normal recordings. It uses a clip that breaks
// off as far as it goes.
func Train(ctx context.Context, clips []capture.Clip, c Config, observe Observer) (*detect.Model, error) {
	training := c
	training.Model, training.Evidence, training.Sink = nil, NoEvidence, nil
	training.Settings.Warmup, training.Settings.Live = trainingWarmup, false
	p, err := newPipeline(training)
	if err != nil {
		return nil, err
	}
	defer p.forget()
	if err := p.replay(ctx, clips, observe); IsDamage(err) {
		p.Log.Warn(err.Error())
	} else if err != nil {
		return nil, err
	}
	if p.detector == nil {
		return nil, detect.ErrTooLittleMotion
	}
	if c.Dirty {
		if err := p.detector.Purge(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.detector.Refit(ctx); err != nil {
		return nil, err
	}
	return p.detector.Model().WithSettings(c.Settings), nil
}

// IsDamage reports whether err says only that recordings broke off.
func IsDamage(err error) bool { return errors.As(err, new(*capture.DamageError)) }

func (p *pipeline) replay(ctx context.Context, clips []capture.Clip, observe Observer) (err error) {
	r := &replayer{pipeline: p, observe: observe, timeline: newTimeline(p.Start, p.TimeZone)}
	defer r.decoder.Close()
	if p.Continuous && p.Start.IsZero() && !slices.ContainsFunc(clips, func(c capture.Clip) bool { return !c.StartTime(p.TimeZone).IsZero() }) {
		p.Log.Warn("no start time is given, and no clip's name has one: nothing is learned or said of the time of day")
	}
	var damaged error
	for _, clip := range clips {
		if err = r.begin(ctx, clip); err == nil {
			err = r.play(ctx, clip)
		}
		if err != nil && !IsDamage(err) {
			return cmp.Or(err, r.finish(ctx))
		}
		damaged = errors.Join(damaged, err)
		if !p.Continuous || err != nil {
			if err := r.finish(ctx); err != nil {
				return err
			}
		}
	}
	return cmp.Or(r.finish(ctx), damaged)
}

// A replayer feeds a pipeline from recordings.
type replayer struct {
	*pipeline
	observe  Observer
	decoder  capture.Decoder
	timeline *timeline
	// at is when the latest frame was seen.
	at time.Time
}

// begin readies the detector and the timeline for a clip.
func (r *replayer) begin(ctx context.Context, clip capture.Clip) error {
	if !r.Continuous {
		if r.Model != nil {
			r.forget()
			r.state = ""
		}
		r.timeline = newTimeline(time.Time{}, r.TimeZone)
	} else if !r.timeline.begin(clip) {
		if err := r.finish(ctx); err != nil {
			return err
		}
	}
	r.dated = r.timeline.dated
	r.enter(position{clip.Name, r.timeline.frames})
	return nil
}

// finish ends the open events, and sends their ends.
func (r *replayer) finish(ctx context.Context) error {
	return cmp.Or(r.interrupt(r.at), r.recorder.drain(ctx))
}

func (r *replayer) play(ctx context.Context, clip capture.Clip) error {
	// Packet loss draws a complaint with nearly every frame.
	const mostReported = 5
	reported, lastDamage := 0, ""
	for f, err := range r.decoder.Frames(ctx, clip.Source(), r.captureOptions()) {
		if err != nil {
			return err
		}
		if f.Damage != "" && f.Damage != lastDamage && (f.Unreadable || reported < mostReported) {
			reported, lastDamage = reported+1, f.Damage
			r.Log.Warn("damaged frame", "clip", clip.Path, "frame", f.Number, "cause", f.Damage)
		}
		r.at = r.timeline.place(f)
		if err := cmp.Or(r.feed(f, r.at), r.recorder.drain(ctx)); err != nil {
			return fmt.Errorf("%s: %w", clip.Path, err)
		}
		if r.observe != nil {
			if err := r.observe(clip, f, r.result); err != nil {
				return err
			}
		}
	}
	return nil
}
