// Package pipeline joins capture to detection, and turns what is detected into
// messages. A [Camera] runs it on a live source, and [Replay] and [Train] run it
// flat out on recordings.
package pipeline

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/record"
)

// ErrOtherScene means that a model does not fit the source it was given for.
var ErrOtherScene = analyse.ErrOtherScene

// A Sink takes a camera's messages, in order. An error stops the pipeline.
type Sink func(alert.Message) error

// Evidence says what is attached to the messages of an event.
type Evidence int

// The amounts of evidence.
const (
	NoEvidence = Evidence(record.NoEvidence)
	Snapshots  = Evidence(record.Snapshots)
	// FullEvidence adds a clip, and the example by which the event can be marked normal.
	FullEvidence = Evidence(record.FullEvidence)
)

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

func (c Config) validate() error { return cmp.Or(alert.CheckCamera(c.Camera), c.Settings.Validate()) }

func (c Config) setup() analyse.Setup {
	return analyse.Setup{Settings: c.Settings, Model: c.Model, Normal: c.Normal, TimeZone: c.TimeZone, FPS: c.FPS, PicturePixels: c.PicturePixels}
}

// ShotOf returns a frame's picture with its flagged blocks and its events' boxes.
func ShotOf(f *capture.Frame, r *detect.Result) capture.Shot { return record.ShotOf(f, r) }

// ReasonOf says what is unusual about an event.
func ReasonOf(e detect.Event) alert.Reason { return analyse.Reason(e) }
