package controls

import (
	"fmt"
	"maps"
	"slices"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/schedule"
)

// mostWindows is more than a week that is drawn hour by hour can have.
const mostWindows = 100

// checkHours reports armed hours that are too many, or for none of some zones.
func (v Values) checkHours(zones []detect.Zone) error {
	isTooMany := v.ArmedHours != nil && len(*v.ArmedHours) > mostWindows
	for name, windows := range v.ArmedZones {
		isTooMany = isTooMany || len(windows) > mostWindows
		if _, isThere := findZone(zones, name); !isThere {
			return fmt.Errorf("%w: there is no zone %.100q", ErrRefused, name)
		}
	}
	if isTooMany {
		return fmt.Errorf("%w: armed hours may have at most %d windows", ErrRefused, mostWindows)
	}
	return nil
}

// planned returns a config with the armed hours that have been drawn in the place of its own.
func (o overrides) planned(c Config) Config {
	if o.ArmedHours != nil {
		c.Plan.Armed = *o.ArmedHours
	}
	zones := map[string]schedule.Windows{}
	maps.Copy(zones, c.Plan.ArmedZones)
	maps.Copy(zones, o.ArmedZones)
	maps.DeleteFunc(zones, func(_ string, windows schedule.Windows) bool { return len(windows) == 0 })
	c.Plan.ArmedZones = zones
	return c
}

// withoutFixedArming returns some settings in which nothing is always armed that has had its hours drawn.
func (o overrides) withoutFixedArming(s detect.Settings) detect.Settings {
	s.Armed = s.Armed && o.ArmedHours == nil
	s.Zones = slices.Clone(s.Zones)
	for i, zone := range s.Zones {
		_, hasHours := o.ArmedZones[zone.Name]
		s.Zones[i].Armed = zone.Armed && !hasHours
	}
	return s
}

// zoneHours returns those of the zones after a change, which may rename some. A zone that is removed keeps
// its hours until others are drawn, so that an undo finds them.
func (o overrides) zoneHours(
	drawn map[string]schedule.Windows, before, next []detect.Zone,
) map[string]schedule.Windows {
	hours := map[string]schedule.Windows{}
	for name, windows := range o.ArmedZones {
		at := slices.IndexFunc(before, func(z detect.Zone) bool { return z.Name == name })
		_, stays := findZone(next, name)
		switch {
		case !stays && at >= 0 && len(next) == len(before):
			hours[next[at].Name] = windows
		case stays || drawn == nil:
			hours[name] = windows
		}
	}
	maps.Copy(hours, drawn)
	return hours
}
