// Package pipeline joins capture to detection, and turns what is detected into
// messages. A [Camera] runs it on a live source, and [Replay] and [Train] run it
// flat out on recordings.
package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// ErrOtherScene means that a model does not fit the source it was given for.
var ErrOtherScene = errors.New("the model is of another scene")

// A Sink takes a camera's messages, in order. An error stops the pipeline.
type Sink func(alert.Message) error

// A Config describes one camera's pipeline.
type Config struct {
	// Camera is the ID in its messages.
	Camera   string
	Settings detect.Settings
	// Model, if not nil, is what the detector starts from.
	Model *detect.Model
	// Normal holds the events that were marked normal.
	Normal []*detect.Example
	// Evidence is attached to messages. With any, frames have pictures, which
	// PicturePixels can also ask for, or make larger.
	Evidence      Evidence
	PicturePixels int
	// Dirty tells [Train] that its footage is full of anomalies.
	Dirty bool
	// FPS, if positive, replaces the source's own timing.
	FPS float64
	// Continuous tells [Replay] and [Train] that their clips are one recording. Its
	// clock runs from Start or, if that is zero, comes from the clips' names.
	Continuous bool
	Start      time.Time
	// TimeZone is where the camera is. The default is the local one.
	TimeZone *time.Location
	// Sink and Log may be nil.
	Sink Sink
	Log  *slog.Logger
}

// pipeline is the part that live and replay share: frames in, messages out.
type pipeline struct {
	Config
	announcer
	// detector is nil until the first picture has shown the scene's shape.
	detector *detect.Detector
	result   *detect.Result
	// dated says that the times given to feed are when the frames were filmed.
	dated bool
	// trace, if not nil, is told of the detector's stages.
	trace func(detect.Stage)
}

func newPipeline(c Config) (*pipeline, error) {
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.TimeZone = cmp.Or(c.TimeZone, time.Local)
	if c.Sink == nil {
		c.Sink = func(alert.Message) error { return nil }
	}
	p := &pipeline{Config: c, announcer: newAnnouncer(c), result: new(detect.Result)}
	return p, cmp.Or(alert.CheckCamera(c.Camera), c.Settings.Validate())
}

// captureOptions asks for frames that fit what has been learned, so that a
// source may change its resolution.
func (p *pipeline) captureOptions() capture.Options {
	options := capture.Options{FPS: p.FPS, PicturePixels: p.PicturePixels, Unenlarged: true}
	if p.Evidence != NoEvidence {
		options.PicturePixels = max(options.PicturePixels, evidencePixels)
	}
	if p.detector != nil {
		options.Grid = p.detector.Grid()
	} else if p.Model != nil {
		options.Grid = p.Model.Grid()
	}
	return options
}

// feed analyses a frame that was seen at the given time. One with no picture
// leaves p.result as it was.
func (p *pipeline) feed(f *capture.Frame, at time.Time) error {
	if len(f.Pix) == 0 {
		return nil
	}
	if p.detector == nil {
		if err := p.start(f); err != nil {
			return err
		}
		p.detector.Trust(p.Normal)
		if p.trace != nil {
			p.detector.Trace(p.trace)
		}
	}
	frame := detect.Frame{Pix: f.Pix, Number: p.position.framesBefore + f.Number, Time: f.Time, Damaged: f.Damage != ""}
	if p.dated {
		frame.Clock = at.In(p.TimeZone)
	}
	result, err := p.detector.Process(frame)
	if err != nil {
		return err
	}
	p.result = result
	return p.announce(f, at, result, p.detector)
}

func (p *pipeline) start(f *capture.Frame) (err error) {
	if p.Model == nil {
		p.detector, err = detect.New(f.Grid, p.Settings)
		return err
	}
	detector, err := detect.Resume(p.Model, p.Settings)
	if err != nil {
		return err
	}
	// A camera's streams often show one view in different shapes.
	if own := detect.GridFor(f.Size); !sameShape(own, f.Grid) && !detector.Recognises(f.Pix) {
		size := f.Grid.Size()
		return fmt.Errorf("%w: it has the shape of %d×%d, and this is %d×%d", ErrOtherScene, size.X, size.Y, f.Size.X, f.Size.Y)
	}
	p.detector = detector
	return nil
}

func sameShape(a, b core.Grid) bool {
	return math.Abs(float64(a.Cols*b.Rows)/float64(b.Cols*a.Rows)-1) < 0.08
}

// interrupt ends the open events, since the next frame will not follow on.
func (p *pipeline) interrupt(at time.Time) error {
	p.result, p.recorder.recent = new(detect.Result), nil
	if p.detector == nil {
		return nil
	}
	return p.announceChanges(p.detector.Break(), at, p.detector)
}

// forget drops the detector, so that the next frame starts from the model again.
func (p *pipeline) forget() {
	if p.detector != nil {
		p.detector.Close()
		p.detector = nil
	}
}
