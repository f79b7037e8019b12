// Package analyse is the part that live cameras and replays share: it feeds frames to a
// detector, and turns its results into messages.
package analyse

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/record"
)

// shapeTolerance is how far two aspect ratios may differ, and be taken for the same.
const shapeTolerance = 0.08

var (
	// ErrOtherScene means that a model does not fit the source it was given for.
	ErrOtherScene = errors.New("the model is of another scene")
	// ErrDetector marks a failure after which the detector is not to be used or saved.
	ErrDetector = errors.New("the detector failed")
)

// Options hold for an analyser's life.
type Options struct {
	// Camera is the ID in the messages.
	Camera string
	// Record has the sink for all messages, and says what evidence they get.
	Record record.Options
	// Trace, if not nil, is told as each of the detector's stages ends.
	Trace func(detect.Stage)
	// Refitted, if not nil, is told how each refit went. Otherwise a failed one is an error.
	Refitted func(error)
}

// A Setup is what the next detector starts with.
type Setup struct {
	Settings detect.Settings
	// Model, if not nil, is what has been learned already.
	Model *detect.Model
	// Network may be nil.
	Network detect.Network
	// Normal holds the events that were marked normal, and Wanted those whose like is always to be told.
	Normal, Wanted []*detect.Example
	// TimeZone is where the camera is. The default is the local one.
	TimeZone *time.Location
	// FPS, if positive, replaces the source's own timing.
	FPS float64
	// PicturePixels asks for pictures beside the evidence's, or for larger ones.
	PicturePixels int
}

// An Analyser serves one camera. It is not safe for concurrent use.
type Analyser struct {
	// Setup may be replaced while there is no detector.
	Setup Setup
	*announcer

	options Options
	// detector is nil until the first picture has shown the scene's shape.
	detector *detect.Detector
	process  func(detect.Frame) (*detect.Result, error)
	result   *detect.Result
	// details is the source's [capture.Options.Details]. The detector last had use for one at wantedDetail.
	details      atomic.Bool
	wantedDetail time.Duration
}

// New returns an analyser with no detector yet.
func New(o Options) *Analyser {
	if o.Record.Sink == nil {
		o.Record.Sink = func(alert.Message) error { return nil }
	}
	a := &Analyser{options: o, announcer: newAnnouncer(o), result: new(detect.Result)}
	a.setup = &a.Setup
	return a
}

// Detector returns nil before the first picture, and after [Analyser.Reset].
func (a *Analyser) Detector() *detect.Detector { return a.detector }

// Result returns the verdict on the latest picture. It is valid until the next.
func (a *Analyser) Result() *detect.Result { return a.result }

// CaptureOptions asks for frames that fit what has been learned, so that a source may
// change its resolution.
func (a *Analyser) CaptureOptions() capture.Options {
	options := capture.Options{FPS: a.Setup.FPS, TimeZone: a.Setup.TimeZone, PicturePixels: a.Setup.PicturePixels}
	if a.options.Record.Evidence != record.NoEvidence {
		options.PicturePixels = max(options.PicturePixels, record.PicturePixels)
	}
	options.Packets = a.options.Record.Evidence == record.FullEvidence
	if a.Setup.PicturePixels > 0 { // whoever has asked for pictures gets them all
		options.Looking = new(atomic.Bool)
		options.Looking.Store(true)
	}
	options.Details = &a.details
	a.details.Store(a.wantsDetails(a.wantedDetail))
	if a.detector != nil {
		options.Grid = a.detector.Grid()
	} else if a.Setup.Model != nil {
		options.Grid = a.Setup.Model.Grid()
	}
	return options
}

// wantsDetails is the same throughout a replay, whose decoder runs ahead. A slow camera cannot wait for
// its next picture.
func (a *Analyser) wantsDetails(now time.Duration) bool {
	isWanted := (now - a.wantedDetail).Abs() < 2*detect.DetailPeriod
	return a.Setup.IsNaming() && (!a.Setup.Settings.Live || a.result.Slow || isWanted)
}

// Feed analyses a frame that was seen at a time. Dated says that this is when it was
// filmed. A frame with no picture leaves the result as it was.
func (a *Analyser) Feed(f *capture.Frame, at time.Time, dated bool) error {
	if len(f.Pix) == 0 {
		return nil
	}
	if err := a.Start(f); err != nil {
		return err
	}
	frame := f.ForDetector()
	frame.Number += a.position.FramesBefore
	if dated {
		frame.Clock = at.In(cmp.Or(a.Setup.TimeZone, time.Local))
	}
	result, err := a.process(frame)
	refitFailed := errors.Is(err, detect.ErrRefit) && a.options.Refitted != nil
	if err != nil && !refitFailed {
		return fmt.Errorf("%w: %w", ErrDetector, err)
	}
	if refitFailed || (result.Refitted && a.options.Refitted != nil) {
		a.options.Refitted(err)
	}
	a.result = result
	if result.WantsDetail {
		a.wantedDetail = f.Time
	}
	a.details.Store(a.wantsDetails(f.Time))
	if err := a.announce(f, at, result, a.detector); err != nil {
		return err
	}
	if a.Recorder.IsNearer(f, result, a.camera, frame.Clock) {
		a.recordNearMiss(f, frame, at)
	}
	return nil
}

func (a *Analyser) recordNearMiss(f *capture.Frame, frame detect.Frame, at time.Time) {
	e, example := a.detector.NearMiss(frame)
	anomaly := a.describe(e, a.newEvent(e, at))
	a.Recorder.SeeNearer(f, a.result, anomaly.End(at), e, example)
}

// Start starts a detector on a first picture, unless there is one.
func (a *Analyser) Start(f *capture.Frame) error {
	if a.detector != nil {
		return nil
	}
	detector, err := a.newDetector(f)
	if err != nil {
		return err
	}
	detector.Use(a.Setup.Network)
	detector.Trust(a.Setup.Normal)
	detector.Want(a.Setup.Wanted)
	if a.options.Trace != nil {
		detector.Trace(a.options.Trace)
	}
	a.detector, a.process = detector, detector.Process
	a.zones = a.Setup.Settings.Zones
	return nil
}

func (a *Analyser) newDetector(f *capture.Frame) (*detect.Detector, error) {
	if a.Setup.Model == nil {
		return detect.New(f.Grid, a.Setup.Settings)
	}
	detector, err := detect.Resume(a.Setup.Model, a.Setup.Settings)
	if err != nil {
		return nil, err
	}
	// A camera's streams often show one view in different shapes.
	if !sameShape(detect.GridFor(f.Size), f.Grid) && !detector.Recognises(f.Pix) {
		size := f.Grid.Size()
		return nil, fmt.Errorf("%w: it has the shape of %d×%d, and this is %d×%d", ErrOtherScene, size.X,
			size.Y, f.Size.X, f.Size.Y)
	}
	return detector, nil
}

func sameShape(a, b core.Grid) bool {
	return math.Abs(float64(a.Cols*b.Rows)/float64(b.Cols*a.Rows)-1) < shapeTolerance
}

// Adjust changes the settings and the marks, from the next frame on.
func (a *Analyser) Adjust(settings detect.Settings, normal, wanted []*detect.Example) error {
	a.Setup.Settings = settings
	a.Setup.Normal, a.Setup.Wanted = normal, wanted
	a.zones = settings.Zones
	if a.detector == nil {
		return nil
	}
	a.detector.Trust(normal)
	a.detector.Want(wanted)
	return a.detector.Adjust(settings)
}

// Interrupt ends the open events, since the next frame will not follow on.
func (a *Analyser) Interrupt(at time.Time) error {
	a.result = new(detect.Result)
	a.Recorder.Interrupt()
	if a.detector == nil {
		return nil
	}
	return a.announceChanges(a.detector.Break(), at, a.detector)
}

// Reset drops the detector, so that the next picture starts from the set-up again.
func (a *Analyser) Reset() {
	if a.detector != nil {
		a.detector.Close()
		a.detector = nil
	}
}

// ZoneName returns the name of the camera's time zone, or "" for the local one.
func (s *Setup) ZoneName() string {
	if s.TimeZone == nil || s.TimeZone == time.Local {
		return ""
	}
	return s.TimeZone.String()
}

// IsNaming reports whether there is a network to give events their labels.
func (s *Setup) IsNaming() bool { return s.Network != nil && s.Network.Name() != "" }
