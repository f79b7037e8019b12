package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// An Observer sees every frame of a recording, with the verdict that stands for
// it: a skipped or unreadable frame has that of the frame before. Both are valid
// only during the call.
type Observer func(clip capture.Clip, f *capture.Frame, r *detect.Result) error

// Replay runs the pipeline over recordings, flat out and reproducibly. With a
// model each clip starts from it; without, the detector learns as it goes.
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

// Train learns a model from mostly normal recordings. It uses a clip that breaks
// off as far as it goes.
func Train(ctx context.Context, clips []capture.Clip, c Config, observe Observer) (*detect.Model, error) {
	// One fit at the end, so that no early one withholds what it finds odd.
	training := c
	training.Settings.Warmup, training.Model, training.Evidence = math.MaxInt64, nil, NoEvidence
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

func (p *pipeline) replay(ctx context.Context, clips []capture.Clip, observe Observer) error {
	var decoder capture.Decoder
	defer decoder.Close()
	var damaged error
	for _, clip := range clips {
		if p.Model != nil {
			p.forget()
			p.state = ""
		}
		err := p.replayClip(ctx, &decoder, clip, observe)
		if err != nil && !IsDamage(err) {
			return err
		}
		damaged = errors.Join(damaged, err)
	}
	return damaged
}

func (p *pipeline) replayClip(ctx context.Context, decoder *capture.Decoder, clip capture.Clip, observe Observer) (err error) {
	p.clip = clip.Name
	start := time.Now()
	at, reported, lastDamage := start, 0, ""
	defer func() {
		if ended := cmp.Or(p.interrupt(at), p.recorder.drain(ctx)); err == nil {
			err = ended
		}
	}()
	for f, err := range decoder.Frames(ctx, clip.Source(), p.captureOptions()) {
		if err != nil {
			return err
		}
		// Packet loss draws a complaint with nearly every frame.
		if f.Damage != "" && f.Damage != lastDamage && (f.Unreadable || reported < 5) {
			reported, lastDamage = reported+1, f.Damage
			p.Log.Warn("damaged frame", "clip", clip.Path, "frame", f.Number, "cause", f.Damage)
		}
		at = start.Add(f.Time)
		if err := cmp.Or(p.feed(f, at), p.recorder.drain(ctx)); err != nil {
			return fmt.Errorf("%s: %w", clip.Path, err)
		}
		if observe != nil {
			if err := observe(clip, f, p.result); err != nil {
				return err
			}
		}
	}
	return nil
}
