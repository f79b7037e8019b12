// Package pipeline runs the detector flat out over recordings, and turns what it finds into
// the messages that a live camera would send. Package service watches live cameras.
package pipeline

import (
	"log/slog"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/record"
	"github.com/oddcam/oddcam/stream/render"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A Config describes one camera's pipeline.
type Config struct {
	// Camera is the ID in its messages.
	Camera   string
	Settings detect.Settings
	// Plan changes the settings by the clock of a recording that has one.
	Plan schedule.Plan
	// Model, if not nil, is what the detector starts from.
	Model *detect.Model
	// Network may be nil, for pixels alone.
	Network detect.Network
	// Normal holds the events that were marked normal.
	Normal []*detect.Example
	// Wanted holds those whose like always raises an event.
	Wanted []*detect.Example
	// Snapshots attaches one to each event's messages. Clips also attaches a clip, and the
	// example by which the event can be marked normal.
	Snapshots, Clips bool
	// PicturePixels asks for frames with pictures, or with larger ones than evidence needs.
	PicturePixels int
	// Dirty tells [Train] that its footage is full of anomalies.
	Dirty bool
	// OnlyMotion tells it that continuous footage was kept only where something moved, so that nothing
	// did in its gaps.
	OnlyMotion bool
	// Capture is as in [capture.Settings].
	Capture string
	// Reader, if not nil, saves starting a decoder.
	Reader capture.FrameReader
	// FPS, if positive, replaces the source's own timing.
	FPS float64
	// Continuous tells [Replay] and [Train] that their clips are one recording. Its
	// clock runs from Start or, if that is zero, comes from the clips' names.
	// A folder of [archive.Stills] has a clock without it.
	Continuous bool
	Start      time.Time
	// TimeZone is where the camera is. The default is the local one.
	TimeZone *time.Location
	// AfterClip, if not nil, is shown the detector at the end of each clip, so that it can keep
	// a model on the way.
	AfterClip func(archive.Clip, *detect.Detector)
	// Sink takes the messages in order, and stops the pipeline with an error. It and Log may be nil.
	Sink func(alert.Message) error
	Log  *slog.Logger
}

func (c Config) validate() error {
	if err := alert.CheckCamera(c.Camera); err != nil {
		return err
	}
	if err := c.Settings.Validate(); err != nil {
		return err
	}
	return c.Plan.Validate()
}

func (c Config) evidence() record.Evidence {
	switch {
	case c.Clips:
		return record.FullEvidence
	case c.Snapshots:
		return record.Snapshots
	}
	return record.NoEvidence
}

func (c Config) setup() analyse.Setup {
	return analyse.Setup{
		Settings: c.Settings, Model: c.Model, Normal: c.Normal, Wanted: c.Wanted, TimeZone: c.TimeZone, FPS: c.FPS,
		PicturePixels: c.PicturePixels, Network: c.Network,
	}
}

// ShotOf returns a frame's picture with its flagged blocks and its events' boxes.
func ShotOf(f *capture.Frame, r *detect.Result) render.Shot { return record.ShotOf(f, r) }

// ReasonOf says what is unusual about an event.
func ReasonOf(e detect.Event) alert.Reason { return analyse.Reason(e) }
