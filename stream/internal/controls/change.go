package controls

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/gravity"
	"github.com/oddcam/oddcam/stream/schedule"
)

// ErrStale means that a change was made to settings which someone has changed since.
var ErrStale = errors.New("someone else has changed this camera's settings meanwhile, so nothing was changed")

// Values are those of the controls that can be stored. What is nil is not set.
type Values struct {
	Paused      *bool             `json:"paused,omitempty"`
	Sensitivity *float64          `json:"sensitivity,omitempty"`
	Ignore      *[]detect.Polygon `json:"ignore,omitempty"`
	Zones       *[]detect.Zone    `json:"zones,omitempty"`
	// Armed arms the camera, or disarms it and its zones, for a while.
	Armed *bool `json:"armed,omitempty"`
	// ArmedHours take the place of the camera's configured arming, and ArmedZones of that of the zones which they name.
	ArmedHours *schedule.Windows           `json:"armed_hours,omitempty"`
	ArmedZones map[string]schedule.Windows `json:"armed_zones,omitempty"`
	// MuteAnimals has nobody notified of what is surely a small animal.
	MuteAnimals *bool `json:"mute_animals,omitempty"`
}

// A Change lists new values for a camera's controls. What is nil stays as it is.
type Change struct {
	Values
	// Revert first returns the settings that it names to those configured, and Reset all of them.
	Revert []string `json:"revert,omitempty"`
	Reset  bool     `json:"reset,omitempty"`
	// SnoozeSeconds pauses the camera for so long. 0 ends a snooze, and so does resuming.
	SnoozeSeconds *float64 `json:"snooze_seconds,omitempty"`
	// MuteSeconds has the camera go on recording, but notify nobody of what is not armed, for so long. 0 ends a mute.
	MuteSeconds *float64 `json:"mute_seconds,omitempty"`
	// MuteLike names an event, so that the mute is of all that is no more serious. Whoever finds it sets MutedGravity.
	MuteLike     string           `json:"mute_like,omitempty"`
	MutedGravity *gravity.Gravity `json:"-"`
	// Away arms the whole picture until a person ends that.
	Away *bool `json:"away,omitempty"`
	// WalkTest starts one, or ends it early.
	WalkTest *bool `json:"walk_test,omitempty"`
	// Revision, if not empty, must be that of the camera's status.
	Revision string `json:"revision,omitempty"`
}

// reverters has a way to unset each setting that can be configured.
var reverters = map[string]func(*overrides){
	"sensitivity": func(o *overrides) { o.Sensitivity = nil },
	"ignore":      func(o *overrides) { o.Ignore = nil },
	"zones":       func(o *overrides) { o.Zones = nil },
	"armed":       func(o *overrides) { o.Armed, o.handSwitch = nil, handSwitch{} },
	"armed_hours": func(o *overrides) { o.ArmedHours, o.ArmedZones = nil, nil },
}

// revisionOf stands for a sensitivity, masks and zones. It needs no storing, so it holds across restarts and workers.
func revisionOf(s detect.Settings) string {
	text, _ := json.Marshal([]any{
		s.Sensitivity, append([]detect.Polygon{}, s.Ignore...), append([]detect.Zone{}, s.Zones...),
	})
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}

// check reports why the change cannot be made to a state.
func (c Change) check(s *controlState, now time.Time) error {
	present := s.controls.Settings
	if c.WalkTest != nil && *c.WalkTest && s.controlsAt(now).Paused {
		return fmt.Errorf("%w: the camera is paused, so resume it first", ErrRefused)
	}
	for what, seconds := range map[string]*float64{"snooze": c.SnoozeSeconds, "mute": c.MuteSeconds} {
		if seconds != nil && !(*seconds >= 0 && *seconds <= longestSnooze.Seconds()) {
			return fmt.Errorf("%w: a %s must be from 0 to %.0f seconds", ErrRefused, what, longestSnooze.Seconds())
		}
	}
	for _, name := range c.Revert {
		if reverters[name] == nil {
			return fmt.Errorf("%w: revert takes sensitivity, ignore, zones, armed and armed_hours, not %.40q", ErrRefused, name)
		}
	}
	if c.Revision != "" && c.Revision != revisionOf(present) {
		return ErrStale
	}
	if c.Zones != nil {
		if err := s.configured.checkNames(present.Zones, *c.Zones); err != nil {
			return err
		}
	}
	if err := c.checkHours(*cmp.Or(c.Zones, &present.Zones)); err != nil {
		return err
	}
	// A flat shape that is there already must not stand in the way of other changes.
	there := polygonsOf(Values{Ignore: &present.Ignore, Zones: &present.Zones})
	for _, p := range polygonsOf(c.Values) {
		if p.Validate() == nil && isFlat(p) && !slices.ContainsFunc(there, func(q detect.Polygon) bool {
			return slices.Equal(p, q)
		}) {
			return fmt.Errorf("%w: a shape has no area, since its corners are on one line", ErrRefused)
		}
	}
	return nil
}

func polygonsOf(v Values) (polygons []detect.Polygon) {
	if v.Ignore != nil {
		polygons = slices.Clone(*v.Ignore)
	}
	if v.Zones != nil {
		for _, zone := range *v.Zones {
			polygons = append(polygons, zone.Polygon)
		}
	}
	return polygons
}

// isFlat reports whether no three corners span more than a few pixels' share of a picture.
func isFlat(p detect.Polygon) bool {
	const leastArea = 2e-5
	for _, a := range p {
		for _, b := range p {
			if math.Abs((a[0]-p[0][0])*(b[1]-p[0][1])-(a[1]-p[0][1])*(b[0]-p[0][0]))/2 >= leastArea {
				return false
			}
		}
	}
	return true
}
