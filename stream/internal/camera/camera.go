// Package camera runs one live camera: from its frames to its messages, with its saved
// model and its controls. It makes single attempts, and leaves retrying to its supervisor.
package camera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/record"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/schedule"
)

// Options hold for a camera's life.
type Options struct {
	ID string
	// Worker names the process, in a fleet.
	Worker string
	// Load returns what to watch. It is called again after any failure but the source's.
	Load func(context.Context) (Setup, error)
	// Store keeps the model, the controls and the certificates.
	Store store.Store
	// SavePeriod is the time between saves of the model. The default is four minutes.
	SavePeriod time.Duration
	// Sink takes the messages in order. It must not block.
	Sink     func(alert.Message) error
	Evidence record.Evidence
	// Label, if not nil, may add labels to a message.
	Label func(alert.Message)
	// NearMisses may be nil, for none.
	NearMisses record.NearMisses
	// NewReader and Encoder may be nil, for the real ones.
	NewReader func() capture.FrameReader
	Encoder   record.Encoder
	Reporter  fault.Reporter
}

// A Setup is what a camera watches, and how.
type Setup struct {
	// The camera fills in the model: its saved one, or the starter.
	analyse.Setup
	Starter Starter
	Source  capture.Source
	// EvidenceSource, if it is a URL, is a larger stream of the same view, for snapshots and clips.
	EvidenceSource capture.Source
	Plan           schedule.Plan
	// FilteredZones are those that notifiers name.
	FilteredZones []string
	// Loop plays recordings again and again.
	Loop bool
}

// A Camera is one live camera. Watch, Wait and Close are for one goroutine, and its other
// methods for any.
type Camera struct {
	options         Options
	reporter        fault.Reporter
	monitor         *Monitor
	controller      *controls.Controller
	reader          capture.FrameReader
	analyser        *analyse.Analyser
	checkpoint      *checkpoint
	certificates    *certificates
	refits, lagging *fault.Tracker
	// skipping is of labels.
	skipping *fault.Tracker
	// retry and retryEvidence end the pause before the next attempt at each source.
	retry, retryEvidence chan struct{}

	// setup is nil until it has been loaded. Restored says that its model is the store's.
	setup    *Setup
	restored bool
	// applied are the controls that are in force.
	applied *controls.InForce
	// streams counts connections and clips, and run is that of the latest frame to be analysed.
	streams, run int
	continuity   continuity
	watchdog     watchdog
	answers      answers
	// cuesRead is when the detector was last asked for its cues.
	cuesRead time.Time
	// batched is the source's [capture.Options.Batched].
	batched atomic.Bool

	outage   outage
	overload overload
	dropouts dropouts
	// reading is the camera's own copy of what the monitor shows.
	reading Reading
	// unsent holds the messages that wait for the reading to be shown.
	unsent    []alert.Message
	stageEnds time.Time
}

// New returns a camera that has loaded nothing yet.
func New(o Options) *Camera {
	c := &Camera{options: o, reporter: o.Reporter.ForCamera(o.ID), monitor: new(Monitor)}
	c.reader = c.newReader()
	c.retry, c.retryEvidence = make(chan struct{}, 1), make(chan struct{}, 1)
	c.lagging = c.reporter.Track(fault.Kind{
		Began: "decoding is slower than the camera, so it skips to key frames", Ended: "decoding keeps up again",
		Lingers: time.Minute,
	})
	c.skipping = c.reporter.Track(fault.Kind{
		Began: "labels are being skipped, so events go out unnamed", Ended: "labels keep up again",
		Lingers: time.Minute,
	})
	c.controller = controls.New(o.ID, o.Store, c.reporter)
	c.checkpoint = newCheckpoint(o.ID, o.Store, o.SavePeriod, c.reporter)
	c.certificates = newCertificates(o.ID, o.Store, c.reporter)
	c.refits = c.reporter.Track(fault.Kind{
		Began: "a refit failed, so the last fit stays in use", Ended: "a refit has succeeded",
	})
	c.analyser = analyse.New(analyse.Options{
		Camera: o.ID, Trace: c.endStage, Refitted: c.refits.Report,
		Record: record.Options{
			Evidence: o.Evidence, Live: true, Encoder: o.Encoder, Sink: c.gather, NearMisses: o.NearMisses,
			Reporter: c.reporter,
		},
	})
	c.reading.Spent = map[string]time.Duration{}
	c.outage.lastFrame = time.Now()
	return c
}

func (c *Camera) newReader() capture.FrameReader {
	if c.options.NewReader != nil {
		return c.options.NewReader()
	}
	return new(capture.Decoder)
}

// Monitor returns what others can see of the camera.
func (c *Camera) Monitor() *Monitor { return c.monitor }

// Controller returns the way to change the camera's controls.
func (c *Camera) Controller() *controls.Controller { return c.controller }

// Retry has a camera that is waiting to try a source again do so now.
func (c *Camera) Retry() {
	for _, waiting := range []chan struct{}{c.retry, c.retryEvidence} {
		select {
		case waiting <- struct{}{}:
		default:
		}
	}
}

// Watch makes one attempt at the source, and returns why it ended. It returns nil if ctx
// has ended, or the recordings have. After a [SourceError], what was learned stays in memory.
func (c *Camera) Watch(ctx context.Context) error {
	err := c.watch(ctx)
	if errors.Is(err, analyse.ErrOtherScene) && c.restored {
		// The saved model is of a camera that has since been replaced.
		err = c.checkpoint.MoveAside(ctx, err)
		c.setup = nil
		if err == nil {
			err = c.watch(ctx)
		}
	}
	if ctx.Err() != nil && !errors.Is(err, analyse.ErrDetector) {
		return nil
	}
	if err != nil && c.setup != nil {
		err = redacted(c.setup.Source, err)
	}
	if err != nil && !errors.As(err, new(*SourceError)) {
		_ = c.unload(ctx, !errors.Is(err, analyse.ErrDetector))
	}
	return err
}

func (c *Camera) watch(ctx context.Context) error {
	if c.setup == nil {
		if err := c.load(ctx); err != nil {
			return err
		}
	}
	err := c.consume(ctx)
	if errors.Is(err, analyse.ErrOtherScene) {
		return fmt.Errorf("%s: %w", c.setup.Source, err)
	}
	return err
}

// load reads the set-up, the controls and the saved model.
func (c *Camera) load(ctx context.Context) error {
	setup, err := c.options.Load(ctx)
	if err != nil {
		return err
	}
	setup.Settings.Live = true
	if err := alert.CheckCamera(c.options.ID); err != nil {
		return err
	}
	if err := setup.Settings.Validate(); err != nil {
		return err
	}
	var unusable error
	setup.Model, c.restored, unusable = c.checkpoint.choose(ctx, setup.Starter)
	base := controls.Config{
		Settings: setup.Settings, Plan: setup.Plan, Zone: setup.TimeZone, FilteredZones: setup.FilteredZones,
	}
	if c.restored {
		base.LastWatched = setup.Model.FilmedUntil()
	}
	// The controls work even for a camera that cannot start.
	if err := c.controller.Load(ctx, base); err != nil {
		return err
	}
	if unusable != nil {
		return unusable
	}
	if c.outage.cause == nil {
		c.reporter.Info("starting", "source", setup.Source.String())
	}
	c.analyser.Setup = setup.Setup
	setup.Model, setup.Starter = nil, Starter{} // the analyser's is the only copy, so that it can be dropped
	c.setup = &setup
	c.applied, c.continuity, c.run = nil, continuity{}, 0
	c.answers.seen.Store(0) // the next detector has seen no picture
	return nil
}

// unload ends the open events and drops the detector, which it first saves if asked to.
func (c *Camera) unload(ctx context.Context, save bool) error {
	c.monitor.analysing.Lock()
	c.monitor.hold(nil, nil)
	c.monitor.analysing.Unlock()
	c.reading.Alerting = false
	err := errors.Join(c.analyser.Interrupt(time.Now()), c.publish())
	var model *detect.Model
	if detector := c.analyser.Detector(); detector != nil && save {
		model = detector.Model()
	}
	c.checkpoint.finish(model) // first, since whoever stops the process may not wait for a slow clip
	err = errors.Join(err, c.analyser.Recorder.Drain(ctx), c.publish())
	c.analyser.Setup.Model = cmp.Or(model, c.analyser.Setup.Model) // for whoever looks, until the next load
	c.analyser.Reset()
	c.setup = nil
	return err
}

// Close ends the open events, and saves the model. Cause, if not nil, is why the camera
// will not be tried again.
func (c *Camera) Close(ctx context.Context, cause error) error {
	c.reader.Close()
	err := c.unload(ctx, true)
	ending := errRecordingEnded
	if ctx.Err() != nil {
		ending = errStopped
	}
	if cause != nil {
		ending = cause
		err = errors.Join(err, c.analyser.SendState(alert.Offline, cause.Error(), time.Now()))
	}
	c.monitor.analysing.Lock()
	c.monitor.hold(nil, c.analyser.Setup.Model)
	c.monitor.analysing.Unlock()
	c.reading.Outage, c.reading.Advice = ending.Error(), adviceFor(ending)
	c.reading.State, c.reading.Detail = alert.Offline, c.reading.Outage
	err = errors.Join(err, c.publish())
	c.refits.Forget()
	c.lagging.Forget()
	c.skipping.Forget()
	c.checkpoint.forgetFaults()
	c.controller.Close()
	c.certificates.SetAside.Forget()
	return err
}

// redacted returns an error that is err, but whose text has none of a source's secrets.
func redacted(source capture.Source, err error) error {
	return redactedError{err, source.Redact(err.Error())}
}

type redactedError struct {
	error
	text string
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.error }
