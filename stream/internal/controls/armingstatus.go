package controls

import (
	"fmt"
	"slices"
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
	// Away says that the whole picture is armed until a person ends that.
	Away bool `json:"away"`
	// WalkTest says that one is going on, and WalkTestUntil is the end of the latest.
	WalkTest      bool      `json:"walk_test"`
	WalkTestUntil time.Time `json:"walk_test_until,omitzero"`
	// ArmedUntil is when a switch by hand ends.
	ArmedUntil time.Time `json:"armed_until,omitzero"`
	// ArmedHours are the camera's windows, and ArmedZones its zones'. ArmedWeeks lays them out in
	// WeeksZone, the camera's under the empty name.
	ArmedHours schedule.Windows            `json:"armed_hours,omitempty"`
	ArmedZones map[string]schedule.Windows `json:"armed_zones,omitempty"`
	ArmedWeeks map[string]schedule.Week    `json:"armed_weeks,omitempty"`
	WeeksZone  string                      `json:"weeks_zone,omitempty"`

	// removed names the zones that the config arms, and that have been removed by hand.
	removed []string
}

// arming says what is armed at a time, given the settings that are then in force.
func (s *controlState) arming(present detect.Settings, now time.Time) Arming {
	plan := s.planned.Plan
	a := Arming{
		Armed: present.Armed, ArmedHours: plan.Armed, ArmedZones: map[string]schedule.Windows{}, ArmedWeeks: s.weeks,
		Away: s.overrides.Away, WalkTest: present.NoLearning, WalkTestUntil: s.overrides.WalkTestUntil,
	}
	for _, zone := range s.configured.Settings.Zones {
		if _, isThere := findZone(present.Zones, zone.Name); !isThere && s.configured.arms(zone) {
			a.removed = append(a.removed, zone.Name)
		}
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

// Describe says what comes of the arming, given the camera's state, whether that lets it judge, and
// the zones that lie under masks.
func (s *Status) Describe(camera alert.Status, isJudged bool, hidden detect.ZoneSet) {
	var masked []string
	for i, zone := range s.Zones {
		if hidden.Has(i) && slices.Contains(s.ArmedIn, zone.Name) {
			masked = append(masked, zone.Name)
		}
	}
	isMasked := len(masked) > 0 && len(masked) == len(s.ArmedIn)
	s.Guarding = s.Armed && isJudged && !camera.Dark && !isMasked
	switch {
	case isMasked:
		s.ArmingText = "Not guarding."
	case s.Armed:
		s.ArmingText = s.describeArmed(camera)
	case isJudged:
		s.ArmingText = "Not armed. Only what is unusual alerts."
	default:
		s.ArmingText = "Not armed."
	}
	for _, name := range masked {
		s.ArmingText += " The armed zone " + name + " lies wholly under a mask, so nobody is seen there."
	}
	for _, name := range s.removed {
		s.ArmingText += " The config arms " + name + ", but that zone has been removed."
	}
}

func (a *Arming) describeArmed(camera alert.Status) string {
	subject := "Armed"
	if len(a.ArmedIn) > 0 {
		subject = "Armed only in " + strings.Join(a.ArmedIn, ", ")
	}
	switch {
	case camera.Dark:
		return subject + ", but it is too dark to see anyone who brings no light."
	case !a.Guarding:
		return fmt.Sprintf("%s, but the camera is %s, so an intruder may not be seen.", subject, camera.State)
	case camera.Unsteady:
		return subject + ", but its pictures keep stopping, so an intruder may not be seen."
	case camera.Slow:
		return subject + ", but someone may pass between two pictures."
	case len(a.ArmedIn) > 0:
		return subject + ". Elsewhere, only what is unusual alerts."
	}
	return "Armed: any movement alerts."
}
