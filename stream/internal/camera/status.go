package camera

import (
	"cmp"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/controls"
)

// starting is the state of a camera that has not yet sent a status message.
const starting = "starting"

// These name the parts of a status apart.
type (
	message = alert.Status
	setting = controls.Status
)

// A Status is a camera as it stands: what a status message would say now, its controls, and more.
type Status struct {
	message
	setting
	// Worker names the process that has the camera, in a fleet.
	Worker string `json:"worker,omitempty"`
	// Advice says what to do, if the camera is not being judged.
	Advice string `json:"advice,omitempty"`
	// Masked says that all of the picture is, so that the state is covered.
	Masked bool `json:"masked,omitempty"`
	// MovedAt is when the view changed, if that was in the last day.
	MovedAt time.Time `json:"moved_at,omitzero"`
	// Flowing says that frames are coming, even if the camera is paused.
	Flowing bool `json:"flowing"`
	// A slow camera has the time of its latest picture, and about the time between two once that is known.
	PictureAt     time.Time `json:"picture_at,omitzero"`
	PeriodSeconds float64   `json:"period_seconds,omitempty"`
	// Progress is that of the warm-up, from 0 to 1.
	Progress float64 `json:"progress"`
	// Learning names the cues that have yet to see enough.
	Learning []string `json:"learning,omitempty"`
	// Score is the latest frame's. The threshold is 1.
	Score float32 `json:"score"`
	// Alerting says that an event is open.
	Alerting bool `json:"alerting"`
	// MutedRepeats counts the repeats of something anchored, which raised no event.
	MutedRepeats int64 `json:"muted_repeats"`
	// Width and Height are those of the source.
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Offline returns the status of a camera that is not running.
func Offline(id, worker, cause string) Status {
	return Status{
		message: message{Camera: id, State: alert.Offline, Detail: cause}, setting: controls.Unloaded(), Worker: worker,
	}
}

// IsJudged reports whether the camera's frames are being judged, or learned from.
func (s Status) IsJudged() bool {
	return s.State == string(detect.Watching) || s.State == string(detect.Learning)
}

// IsAlive reports whether the camera has lately done its work, whatever came of that.
func (c *Camera) IsAlive() bool { return time.Since(c.monitor.Read().At) < 15*time.Second }

// Status returns the camera's status. It waits neither for a frame nor for a save.
func (c *Camera) Status() Status {
	r := c.monitor.Read()
	s := Offline(c.options.ID, c.options.Worker, r.Detail)
	s.State = cmp.Or(r.State, starting)
	s.Advice, s.Masked = stateAdvice[detect.State(s.State)], r.Masked
	if r.Unsteady {
		s.Advice = "Check the camera's power, and its cable or its Wi-Fi."
	}
	if r.Dark {
		s.Advice = darkAdvice
	}
	if r.Masked {
		s.Advice = "Remove a mask, or make one smaller."
	}
	if r.Outage != "" {
		s.Advice = r.Advice
	}
	if time.Since(r.MovedAt) < 24*time.Hour {
		s.MovedAt = r.MovedAt
	}
	s.Dark, s.Unsteady, s.TimeZone = r.Dark, r.Unsteady, r.TimeZone
	s.Flowing = r.Frames > 0 && r.Outage == ""
	s.Progress, s.HistorySeconds = r.Progress, int64(r.History/time.Second)
	s.Score, s.Alerting = r.Score, r.Alerting
	s.MutedRepeats = r.Muted
	s.Width, s.Height = r.Size.X, r.Size.Y
	s.Slow, s.Cues = r.Slow, r.Cues
	s.Learning = r.Learning
	if r.Slow {
		s.PictureAt, s.PeriodSeconds = r.PictureAt, r.Period.Round(time.Second).Seconds()
	}

	s.setting = c.controller.Status()
	if s.Paused {
		s.Cues = nil
		if r.Outage == "" {
			s.Advice, s.Masked = "", false
		}
		s.State, s.Detail = alert.Paused, r.Outage // the camera may not have noticed the pause yet
	}
	s.Describe(s.message, s.IsJudged(), r.Hidden)
	return s
}
