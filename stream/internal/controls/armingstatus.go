package controls

import (
	"fmt"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/schedule"
)

// Arming is the part of a status that says what is armed.
type Arming struct {
	// Armed says that the camera or any of its zones is set to be now. ArmedIn names the zones, unless
	// the whole picture is.
	Armed   bool     `json:"armed"`
	ArmedIn []string `json:"armed_in,omitempty"`
	// Guarding says that it is also able to see an intruder, and ArmingText says all that in a sentence.
	Guarding   bool   `json:"guarding"`
	ArmingText string `json:"arming_text,omitempty"`
	// ArmedUntil is when a switch by hand ends.
	ArmedUntil time.Time `json:"armed_until,omitzero"`
	// ArmedHours are the camera's windows, and ArmedZones its zones'. ArmedWeeks lays them out in
	// WeeksZone, the camera's under the empty name.
	ArmedHours schedule.Windows            `json:"armed_hours,omitempty"`
	ArmedZones map[string]schedule.Windows `json:"armed_zones,omitempty"`
	ArmedWeeks map[string]schedule.Week    `json:"armed_weeks,omitempty"`
	WeeksZone  string                      `json:"weeks_zone,omitempty"`
}

// arming says what is armed at a time, given the settings that are then in force.
func (s *controlState) arming(present detect.Settings, now time.Time) Arming {
	plan := s.configured.Plan
	a := Arming{
		Armed: present.Armed, ArmedHours: plan.Armed, ArmedZones: map[string]schedule.Windows{}, ArmedWeeks: s.weeks,
	}
	for _, zone := range present.Zones {
		if zone.Armed && !present.Armed {
			a.Armed, a.ArmedIn = true, append(a.ArmedIn, zone.Name)
		}
		if windows := plan.ArmedZones[zone.Name]; len(windows) > 0 {
			a.ArmedZones[zone.Name] = windows
		}
	}
	if len(s.weeks) > 0 {
		a.WeeksZone = s.configured.local(now).Format("MST")
	}
	if s.hold.holds(now) {
		a.ArmedUntil = s.hold.end
	}
	return a
}

// Describe says what comes of the arming, given the camera's state and whether that lets it judge.
func (a *Arming) Describe(s alert.Status, isJudged bool) {
	a.Guarding = a.Armed && isJudged && !s.Dark
	subject := "Armed"
	if len(a.ArmedIn) > 0 {
		subject = "Armed only in " + strings.Join(a.ArmedIn, ", ")
	}
	switch {
	case !a.Armed && isJudged:
		a.ArmingText = "Not armed. Only what is unusual alerts."
	case !a.Armed:
		a.ArmingText = "Not armed."
	case s.Dark:
		a.ArmingText = subject + ", but it is too dark to see anyone who brings no light."
	case !a.Guarding:
		a.ArmingText = fmt.Sprintf("%s, but the camera is %s, so an intruder may not be seen.", subject, s.State)
	case s.Slow:
		a.ArmingText = subject + ", but someone may pass between two pictures."
	case len(a.ArmedIn) > 0:
		a.ArmingText = subject + ". Elsewhere, only what is unusual alerts."
	default:
		a.ArmingText = "Armed: any movement alerts."
	}
}
