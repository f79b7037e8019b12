package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

// A Plan changes a camera's settings by the clock.
type Plan struct {
	// Armed arms the whole camera, and ArmedZones the zones of those names.
	Armed      Windows            `json:"armed,omitempty"`
	ArmedZones map[string]Windows `json:"armed_zones,omitempty"`
	// Sensitivities take the place of the camera's own. Where they overlap, the highest counts.
	Sensitivities map[Window]float64 `json:"sensitivities,omitempty"`
}

// IsZero reports whether the plan changes nothing.
func (p Plan) IsZero() bool { return len(p.Armed)+len(p.ArmedZones)+len(p.Sensitivities) == 0 }

// Validate reports a sensitivity that is out of range.
func (p Plan) Validate() error {
	for w, s := range p.Sensitivities {
		if !(s >= 0 && s <= 1) {
			return fmt.Errorf("sensitivity %g during %s is not between 0 and 1", s, w.text)
		}
	}
	return nil
}

// At returns a camera's settings as they are at a time, in its own zone.
func (p Plan) At(t time.Time, s detect.Settings) detect.Settings {
	s.Sensitivity = p.sensitivity(t, s.Sensitivity)
	return p.arm(s, func(ws Windows) bool { return ws.Contains(t) })
}

// AtUnknownTime returns them for a clock that cannot be trusted: whatever is ever armed, is.
func (p Plan) AtUnknownTime(s detect.Settings) detect.Settings {
	return p.arm(s, func(ws Windows) bool { return len(ws) > 0 })
}

func (p Plan) arm(s detect.Settings, isDue func(Windows) bool) detect.Settings {
	s.Armed = s.Armed || isDue(p.Armed)
	s.Zones = slices.Clone(s.Zones)
	for i, zone := range s.Zones {
		s.Zones[i].Armed = zone.Armed || isDue(p.ArmedZones[zone.Name])
	}
	return s
}

// sensitivity returns the one for a time, or usual if no window has it.
func (p Plan) sensitivity(t time.Time, usual float64) float64 {
	highest := -1.0
	for w, s := range p.Sensitivities {
		if w.Contains(t) {
			highest = max(highest, s)
		}
	}
	if highest < 0 {
		return usual
	}
	return highest
}

// A Follower takes a recording through a plan.
type Follower struct {
	Plan     Plan
	Settings detect.Settings
	// minute is that of the latest frame.
	minute time.Time
}

// Advance takes a frame's time, and reports whether the settings that it returns may be new.
// They are the follower's own for a frame with the zero time.
func (f *Follower) Advance(t time.Time) (_ detect.Settings, changed bool) {
	minute := t.Truncate(time.Minute)
	if f.Plan.IsZero() || minute.Equal(f.minute) {
		return detect.Settings{}, false
	}
	f.minute = minute
	if t.IsZero() {
		return f.Settings, true
	}
	return f.Plan.At(t, f.Settings), true
}
