package camera

import (
	"cmp"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

// starting is the state of a camera that has not yet sent a status message.
const starting = "starting"

// A Status is a camera as it stands.
type Status struct {
	Camera string `json:"camera"`
	// Worker names the process that has the camera, in a fleet.
	Worker string `json:"worker,omitempty"`
	State  string `json:"state"`
	Detail string `json:"detail,omitempty"`
	// Advice says what to do, if the camera is not being judged.
	Advice string `json:"advice,omitempty"`
	// Masked says that all of the picture is, so that the state is covered.
	Masked bool `json:"masked,omitempty"`
	// Dark says that it is too dark to see anyone.
	Dark bool `json:"dark,omitempty"`
	// Flowing says that frames are coming, even if the camera is paused.
	Flowing bool `json:"flowing"`
	// Slow and Cues are as in [alert.Status].
	Slow bool     `json:"slow,omitempty"`
	Cues []string `json:"cues,omitempty"`
	// A slow camera has the time of its latest picture, and about the time between two once that is known.
	PictureAt     time.Time `json:"picture_at,omitzero"`
	PeriodSeconds float64   `json:"period_seconds,omitempty"`
	// Progress is that of the warm-up, from 0 to 1.
	Progress float64 `json:"progress"`
	// HistorySeconds is how much footage of its present view the camera has learned from.
	HistorySeconds int64 `json:"history_seconds"`
	// Score is the latest frame's. The threshold is 1.
	Score float32 `json:"score"`
	// Alerting says that an event is open.
	Alerting bool `json:"alerting"`
	// MutedRepeats counts the repeats of something anchored, which raised no event.
	MutedRepeats int64 `json:"muted_repeats"`
	// Width and Height are those of the source.
	Width  int `json:"width"`
	Height int `json:"height"`

	Paused bool `json:"paused"`
	// SnoozedUntil is when a pause will end by itself.
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	Arming
	Sensitivity float64          `json:"sensitivity"`
	Ignore      []detect.Polygon `json:"ignore"`
	Zones       []detect.Zone    `json:"zones"`
	// Overridden says that the sensitivity, the masks or the zones are not as configured.
	Overridden bool `json:"overridden"`
	// Configured has the configured value of each setting that a change has replaced.
	Configured Values `json:"configured"`
	// Revision changes with the sensitivity, the masks and the zones.
	Revision string `json:"revision"`
	Normal   []Mark `json:"normal"`
}

// Offline returns the status of a camera that is not running.
func Offline(id, worker, cause string) Status {
	return Status{Camera: id, Worker: worker, State: alert.Offline, Detail: cause, Ignore: []detect.Polygon{}, Zones: []detect.Zone{}, Normal: []Mark{}}
}

// IsJudged reports whether the camera's frames are being judged, or learned from.
func (s Status) IsJudged() bool {
	return s.State == string(detect.Watching) || s.State == string(detect.Learning)
}

// Status returns the camera's status. It waits neither for a frame nor for a save.
func (c *Camera) Status() Status {
	r := c.monitor.Read()
	s := Offline(c.options.ID, c.options.Worker, r.Detail)
	s.State = cmp.Or(r.State, starting)
	s.Advice, s.Masked = stateAdvice[detect.State(s.State)], r.Masked
	if r.Dark {
		s.Advice = darkAdvice
	}
	if r.Masked {
		s.Advice = "Remove a mask, or make one smaller."
	}
	if r.Outage != "" {
		s.Advice = r.Advice
	}
	s.Dark = r.Dark
	s.Flowing = r.Frames > 0 && r.Outage == ""
	s.Progress, s.HistorySeconds = r.Progress, int64(r.History/time.Second)
	s.Score, s.Alerting = r.Score, r.Alerting
	s.MutedRepeats = r.Muted
	s.Width, s.Height = r.Size.X, r.Size.Y
	s.Slow, s.Cues = r.Slow, r.Cues
	if r.Slow {
		s.PictureAt, s.PeriodSeconds = r.PictureAt, r.Period.Round(time.Second).Seconds()
	}

	state := c.controller.state.Load()
	if state == nil {
		return s
	}
	now := c.controller.now()
	present := state.controlsAt(now)
	s.Paused, s.Sensitivity = present.Paused, present.Settings.Sensitivity
	if state.overrides.isSnoozed(now) && !state.controls.Paused {
		s.SnoozedUntil = state.overrides.SnoozedUntil
	}
	s.Ignore = append(s.Ignore, state.controls.Settings.Ignore...)
	s.Zones = append(s.Zones, state.controls.Settings.Zones...)
	s.Overridden = state.overrides.replaceSettings()
	s.Configured, s.Revision = state.replaced(now), state.revision
	for i, mark := range state.overrides.Normal {
		mark.Excuses = state.controls.Normal[i].Excuses()
		s.Normal = append(s.Normal, mark.Mark)
	}
	if s.Paused {
		s.Cues = nil
		if r.Outage == "" {
			s.Advice, s.Masked = "", false
		}
		s.State, s.Detail = alert.Paused, r.Outage // the camera may not have noticed the pause yet
	}
	s.Arming = state.arming(present.Settings, now)
	s.Arming.describe(s)
	return s
}

// replaced returns the configured values of the settings that are overridden at a time.
func (s *controlState) replaced(now time.Time) (v Values) {
	base, o := s.configured.settings, s.overrides
	if o.Sensitivity != nil {
		v.Sensitivity = &base.Sensitivity
	}
	if o.Ignore != nil {
		v.Ignore = new(append([]detect.Polygon{}, base.Ignore...))
	}
	if o.Zones != nil {
		v.Zones = new(append([]detect.Zone{}, base.Zones...))
	}
	if s.hold.holds(now) {
		v.Armed = new(s.configured.settingsAt(now, base).Armed)
	}
	return v
}
