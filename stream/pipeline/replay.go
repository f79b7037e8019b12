package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/record"
	"github.com/oddcam/oddcam/stream/schedule"
)

// An Observer sees every frame of a recording, with the verdict that stands for
// it: a skipped or unreadable frame has that of the frame before. Both are valid
// only during the call.
type Observer func(clip archive.Clip, f *capture.Frame, r *detect.Result) error

// Replay runs the pipeline over recordings, flat out and reproducibly. With a
// model each clip starts from it, unless they are [Config.Continuous]. Otherwise
// the detector learns as it goes.
//
// A clip that breaks off is used as far as it goes, and one of several that cannot be
// opened is passed over. The error is then a [capture.DamageError].
func Replay(ctx context.Context, clips []archive.Clip, c Config, observe Observer) error {
	r, err := newReplayer(c, observe)
	if err != nil {
		return err
	}
	defer r.close()
	return r.replay(ctx, clips)
}

// trainingWarmup is how much of its footage [Train] takes for normal, since an
// early fit would withhold what it finds odd. It watches the rest as a camera
// would, which gives the model its history.
const trainingWarmup = 30 * time.Minute

// Train learns a model from mostly normal recordings. It uses a clip that breaks
// off as far as it goes.
func Train(ctx context.Context, clips []archive.Clip, c Config, observe Observer) (*detect.Model, error) {
	training := c
	training.Model = nil
	training.Snapshots, training.Clips = false, false
	training.Settings.Warmup = trainingWarmup
	training.Sink = func(m alert.Message) error {
		if m.Status != nil && m.Status.State == string(detect.Moved) {
			fault.NewReporter(c.Log).Warn("the footage shows another scene from here on, and a model is fitted to its last: "+
				"train each scene by itself",
				"clip", m.Status.Clip, "frame", m.Status.Frame)
		}
		return nil
	}
	r, err := newReplayer(training, observe)
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.timeline.fillsLulls = c.Continuous && c.OnlyMotion
	if err := r.replay(ctx, clips); IsDamage(err) {
		r.reporter.Warn(err.Error())
	} else if err != nil {
		return nil, err
	}
	detector := r.analyser.Detector()
	if detector == nil {
		return nil, detect.ErrTooLittleMotion
	}
	if c.Dirty {
		if err := detector.Purge(ctx); err != nil {
			return nil, err
		}
	}
	if err := detector.Refit(ctx); err != nil {
		return nil, err
	}
	return detector.Model().WithSettings(c.Settings), nil
}

// ErrOtherScene means that the model does not fit a recording.
var ErrOtherScene = analyse.ErrOtherScene

// IsDamage reports whether err says only that recordings broke off.
func IsDamage(err error) bool { return errors.As(err, new(*capture.DamageError)) }

// A replayer feeds an analyser from recordings.
type replayer struct {
	config   Config
	observe  Observer
	reporter fault.Reporter
	analyser *analyse.Analyser
	reader   capture.FrameReader
	timeline *timeline
	follower schedule.Follower
	lull     lull
	// at is when the latest frame was seen.
	at time.Time
}

func newReplayer(c Config, observe Observer) (*replayer, error) {
	c.Settings.Live = false
	c.TimeZone = cmp.Or(c.TimeZone, time.Local)
	r := &replayer{
		config: c, observe: observe, reporter: fault.NewReporter(c.Log), reader: c.Reader,
		timeline: newTimeline(c.Start, c.TimeZone),
	}
	if c.Reader == nil {
		r.reader = new(capture.Decoder)
	}
	r.analyser = analyse.New(analyse.Options{
		Camera: c.Camera, Record: record.Options{Evidence: c.evidence(), Sink: c.Sink, Reporter: r.reporter},
	})
	r.analyser.Setup = c.setup()
	r.follower = schedule.Follower{Plan: c.Plan, Settings: c.Settings}
	return r, c.validate()
}

func (r *replayer) close() {
	if r.config.Reader == nil {
		r.reader.Close()
	}
	r.analyser.Reset()
}

func (r *replayer) replay(ctx context.Context, clips []archive.Clip) error {
	isDated := func(c archive.Clip) bool { return !c.StartTime(r.config.TimeZone).IsZero() }
	if r.config.Continuous && r.config.Start.IsZero() && !slices.ContainsFunc(clips, isDated) {
		r.reporter.Warn("no start time is given, and no clip's name has one: nothing is learned or said of the time of day")
	}
	var damaged error
	for _, clip := range clips {
		err := r.begin(ctx, clip)
		if err == nil {
			err = r.play(ctx, clip, len(clips) > 1)
		}
		if err != nil && !IsDamage(err) {
			return errors.Join(err, r.finish(ctx))
		}
		damaged = errors.Join(damaged, err)
		if detector := r.analyser.Detector(); detector != nil && r.config.AfterClip != nil {
			r.config.AfterClip(clip, detector)
		}
		if !r.config.Continuous || err != nil {
			if err := r.finish(ctx); err != nil {
				return err
			}
		}
	}
	if err := r.finish(ctx); err != nil {
		return err
	}
	return damaged
}

// begin readies the detector and the timeline for a clip.
func (r *replayer) begin(ctx context.Context, clip archive.Clip) error {
	if !r.config.Continuous {
		if r.config.Model != nil {
			r.analyser.Reset()
			r.analyser.ForgetStatus()
		}
		r.timeline = newTimeline(time.Time{}, r.config.TimeZone)
	}
	follows := true
	if stills := r.stillsOf(clip); len(stills.Paths) > 0 && r.config.FPS == 0 {
		follows = r.timeline.beginStills(cmp.Or(clip.Start, stills.Start).Add(clip.From))
	} else if r.config.Continuous {
		follows = r.timeline.begin(clip)
		r.lull.pending = r.timeline.inLull
	}
	if r.config.Continuous && !follows {
		if err := r.finish(ctx); err != nil {
			return err
		}
	}
	r.analyser.Enter(analyse.Position{Clip: clip.Name, FramesBefore: r.timeline.frames})
	return nil
}

// stillsOf warns of a folder in which only some names have a time.
func (r *replayer) stillsOf(clip archive.Clip) archive.Stills {
	stills := clip.Stills(r.config.TimeZone)
	if len(stills.Untimed) == 0 {
		return stills
	}
	warning := "pictures with no time in their names are left out"
	if len(stills.Paths) == 0 {
		warning = "too few pictures have a time in their names, so all are taken for a video's frames"
	}
	r.reporter.Warn(warning, "without", len(stills.Untimed), "first", stills.Untimed[0])
	return stills
}

// finish ends the open events, and sends their ends.
func (r *replayer) finish(ctx context.Context) error {
	if err := r.analyser.Interrupt(r.at); err != nil {
		return err
	}
	return r.analyser.Recorder.Drain(ctx)
}

func (r *replayer) play(ctx context.Context, clip archive.Clip, isOneOfSeveral bool) error {
	// Packet loss draws a complaint with nearly every frame.
	const mostReported = 5
	reported, lastDamage := 0, ""
	expected := 1
	options := r.analyser.CaptureOptions()
	options.TimeZone, options.From, options.Until = r.config.TimeZone, clip.From, clip.Until
	named := clip.StartTime(r.config.TimeZone)
	if named.IsZero() && !r.timeline.dated && !r.config.Plan.IsZero() {
		r.reporter.Warn("the clip has no time of day, so the config's windows do not apply to it: give --start", "clip",
			clip.Path)
	}
	source := capture.SourceOf(clip).With(capture.Settings{Capture: r.config.Capture})
	for f, err := range r.reader.Frames(ctx, source, options) {
		if err != nil && isOneOfSeveral && ctx.Err() == nil && !IsDamage(err) {
			return &capture.DamageError{Source: source, Cause: strings.TrimPrefix(err.Error(), source.String()+": ")}
		} else if err != nil {
			return err
		}
		if f.Number > expected && clip.From == 0 && reported < mostReported {
			reported++
			r.reporter.Warn("frames are missing", "clip", clip.Path, "first", expected, "last", f.Number-1)
		}
		expected = f.Number + 1
		if f.Damage != "" && f.Damage != lastDamage && (f.Unreadable || reported < mostReported) {
			reported, lastDamage = reported+1, f.Damage
			r.reporter.Warn("damaged frame", "clip", clip.Path, "frame", f.Number, "cause", f.Damage)
		}
		f.Time -= clip.From
		r.at = r.timeline.place(f)
		f.Filmed = r.at
		if err := r.fillLull(ctx, f); err != nil {
			return fmt.Errorf("%s: %w", clip.Path, err)
		}
		if err := r.followPlan(named, f); err != nil {
			return fmt.Errorf("%s: %w", clip.Path, err)
		}
		if err := r.analyser.Feed(f, r.at, r.timeline.dated); err != nil {
			return fmt.Errorf("%s: %w", clip.Path, err)
		}
		if err := r.analyser.Recorder.Drain(ctx); err != nil {
			return fmt.Errorf("%s: %w", clip.Path, err)
		}
		if r.observe != nil {
			if err := r.observe(clip, f, r.analyser.Result()); err != nil {
				return err
			}
		}
	}
	return nil
}

// fillLull feeds what comes before a frame, if that is the first after a lull.
func (r *replayer) fillLull(ctx context.Context, f *capture.Frame) (err error) {
	if !r.timeline.fillsLulls || len(f.Pix) == 0 {
		return nil
	}
	if r.lull.pending {
		err = r.lull.fill(ctx, f, r.at, func(f *capture.Frame, at time.Time) error { return r.analyser.Feed(f, at, true) })
	}
	r.lull.see(f, r.at)
	return err
}

// followPlan sets what is due at a frame, by the timeline or else by the time in its clip's name.
func (r *replayer) followPlan(named time.Time, f *capture.Frame) error {
	var at time.Time
	if r.timeline.dated {
		at = r.at
	} else if !named.IsZero() {
		at = named.Add(f.Time)
	}
	if settings, changed := r.follower.Advance(at.In(r.config.TimeZone)); changed {
		return r.analyser.Adjust(settings, r.config.Normal, r.config.Wanted)
	}
	return nil
}
