package controls

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A Status is a camera's controls as they stand.
type Status struct {
	Paused bool `json:"paused"`
	// SnoozedUntil is when a pause will end by itself.
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	// MutedUntil is when a mute ends, and MutedText says in a sentence what it covers.
	MutedUntil time.Time `json:"muted_until,omitzero"`
	MutedText  string    `json:"muted_text,omitempty"`
	// MuteAnimals is as in [Values].
	MuteAnimals bool `json:"mute_animals,omitempty"`
	Arming
	Sensitivity float64 `json:"sensitivity"`
	// SensitivityDuring has those for certain hours. One that is set by hand takes the place of them all.
	SensitivityDuring map[schedule.Window]float64 `json:"sensitivity_during,omitempty"`
	Ignore            []detect.Polygon            `json:"ignore"`
	Zones             []detect.Zone               `json:"zones"`
	// Overridden says that the sensitivity, the masks or the zones are not as configured.
	Overridden bool `json:"overridden"`
	// Configured has the configured value of each setting that a change has replaced.
	Configured Values `json:"configured"`
	// Revision changes with the sensitivity, the masks and the zones.
	Revision string `json:"revision"`
	Normal   []Mark `json:"normal"`
	Always   []Mark `json:"always"`
}

// Unloaded returns the status of controls that are not known.
func Unloaded() Status {
	return Status{Ignore: []detect.Polygon{}, Zones: []detect.Zone{}, Normal: []Mark{}, Always: []Mark{}}
}

// Status waits for no save.
func (c *Controller) Status() Status {
	s, state, now := Unloaded(), c.state.Load(), c.Now()
	if state == nil {
		return s
	}
	present := state.controlsAt(now)
	s.Paused, s.Sensitivity = present.Paused, present.Settings.Sensitivity
	s.Arming = state.arming(present.Settings, now)
	if isRunning(state.overrides.SnoozedUntil, now) && !state.controls.Paused {
		s.SnoozedUntil = state.overrides.SnoozedUntil
	}
	if m := state.overrides.lastingMute(); isRunning(m.MutedUntil, now) {
		s.MutedUntil, s.MutedText = m.MutedUntil, m.describe()
	}
	s.SensitivityDuring = state.configured.Plan.Sensitivities
	s.Ignore = append(s.Ignore, state.controls.Settings.Ignore...)
	s.Zones = append(s.Zones, state.controls.Settings.Zones...)
	s.MuteAnimals = state.overrides.mutesAnimals()
	s.Overridden = state.overrides.replaceSettings()
	s.Configured, s.Revision = state.replaced(now), state.revision
	for i, mark := range state.overrides.Normal {
		mark.Excuses = state.controls.Normal[i].Excuses()
		s.Normal = append(s.Normal, mark.Mark)
	}
	for _, mark := range state.overrides.Always {
		s.Always = append(s.Always, mark.Mark)
	}
	return s
}

// replaced returns the configured values of the settings that are overridden at a time.
func (s *controlState) replaced(now time.Time) (v Values) {
	base, o := s.configured.Settings, s.overrides
	if o.Sensitivity != nil {
		v.Sensitivity = &base.Sensitivity
	}
	if o.Ignore != nil {
		v.Ignore = new(append([]detect.Polygon{}, base.Ignore...))
	}
	if o.Zones != nil {
		v.Zones = new(append([]detect.Zone{}, base.Zones...))
	}
	if o.ArmedHours != nil || len(o.ArmedZones) > 0 {
		v.ArmedHours, v.ArmedZones = new(append(schedule.Windows{}, s.configured.Plan.Armed...)), s.configured.Plan.ArmedZones
	}
	if s.hold.holds(now) || o.Away {
		v.Armed = new(s.planned.settingsAt(now, s.controls.Settings).Armed)
	}
	return v
}

// Effect says in a sentence what comes of an event's verdict, or returns "" if it does not have that one.
func (s Status) Effect(verdict Verdict, eventID string) string {
	isOwn := func(m Mark) bool { return m.EventID == eventID }
	if at := slices.IndexFunc(s.Normal, isOwn); verdict == Normal && at >= 0 {
		return s.Normal[at].Excuses
	} else if verdict == Always && slices.ContainsFunc(s.Always, isOwn) {
		return "Events like this always alert."
	}
	return ""
}

// DescribeMute says until when the camera is muted, and for what, or returns "".
func (s Status) DescribeMute(zone *time.Location) string {
	if s.MutedUntil.IsZero() {
		return ""
	}
	return "Muted until " + s.MutedUntil.In(zone).Format("Monday 2 January, 15:04 MST") + ". " + s.MutedText
}
