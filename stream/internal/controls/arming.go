package controls

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/schedule"
)

// longestDisarmed keeps a disarming from outlasting a day's work.
const longestDisarmed = 12 * time.Hour

// A handSwitch is when a camera was armed or disarmed by hand, and when that ends at the latest.
type handSwitch struct {
	ArmedSince time.Time `json:"armed_since,omitzero"`
	ArmedUntil time.Time `json:"armed_until,omitzero"`
	// WasWhole says that a disarming came while a hand had the whole picture armed.
	WasWhole bool `json:"was_whole,omitempty"`
	// Away arms the whole picture with no end. It is the only one that is then set.
	Away bool `json:"away,omitempty"`
}

// nextDisarming returns when the camera's own windows next disarm it, or zero for never.
func (c Config) nextDisarming(after time.Time) time.Time {
	change := c.Plan.Armed.NextChange(c.local(after))
	if !change.IsZero() && c.Plan.Armed.Contains(change) {
		return c.Plan.Armed.NextChange(change)
	}
	return change
}

// switched returns the overrides after a switch by hand. A switch that meets its opposite just undoes that.
func (o overrides) switched(armed bool, base Config, now time.Time) overrides {
	now = base.local(now).Round(0)
	isSwitched := o.holdUnder(base).holds(now)
	isArmed, isDisarmed := o.Away || (isSwitched && *o.Armed), isSwitched && !*o.Armed
	wasWhole := isArmed || (isDisarmed && o.WasWhole)
	planned := base.settingsAt(now, o.layOver(base.Settings))
	hasArmedZone := slices.ContainsFunc(planned.Zones, func(z detect.Zone) bool { return z.Armed })
	next := o
	next.Armed, next.handSwitch = nil, handSwitch{}
	switch end := base.nextDisarming(now); {
	case !armed:
		next.Armed, next.handSwitch = &armed, handSwitch{ArmedSince: now, ArmedUntil: now.Add(longestDisarmed)}
		next.ArmedUntil, next.WasWhole = next.switchEnd(base), wasWhole
		if !next.ArmedUntil.After(now) {
			next.Armed, next.handSwitch = nil, handSwitch{}
		}
	case isDisarmed && !wasWhole && hasArmedZone && !planned.Armed:
	case o.Away || end.IsZero():
		next.Away = o.Away || !planned.Armed
	default:
		next.Armed, next.handSwitch = &armed, handSwitch{ArmedSince: now, ArmedUntil: end}
	}
	return next
}

// switchEnd returns when the switch no longer has any effect, under the present config.
func (o overrides) switchEnd(base Config) time.Time {
	if *o.Armed {
		return o.heldUntil(base, base.Plan.Armed)
	}
	end := o.ArmedSince
	planned := base.settingsAt(o.ArmedSince, o.layOver(base.Settings))
	if planned.Armed {
		end = o.heldUntil(base, base.Plan.Armed)
	}
	for _, zone := range planned.Zones {
		if until := o.heldUntil(base, base.Plan.ArmedZones[zone.Name]); zone.Armed && until.After(end) {
			end = until
		}
	}
	return end
}

// heldUntil returns until when the switch rules the camera or a zone, given its own windows. Arming
// holds until they next disarm it, and disarming until they next change.
func (o overrides) heldUntil(base Config, windows schedule.Windows) time.Time {
	change := windows.NextChange(base.local(o.ArmedSince))
	if *o.Armed {
		change = base.nextDisarming(o.ArmedSince)
	}
	if change.IsZero() || change.After(o.ArmedUntil) {
		return o.ArmedUntil
	}
	return change
}

// A hold is a switch by hand, worked out for a config.
type hold struct {
	armed bool
	// It rules the camera and each zone from since until their own times, and none after end.
	since, camera, end time.Time
	zones              map[string]time.Time
}

func (o overrides) holdUnder(base Config) hold {
	if o.Armed == nil {
		return hold{}
	}
	h := hold{*o.Armed, o.ArmedSince, o.heldUntil(base, base.Plan.Armed), o.switchEnd(base), map[string]time.Time{}}
	for _, zone := range o.layOver(base.Settings).Zones {
		h.zones[zone.Name] = o.heldUntil(base, base.Plan.ArmedZones[zone.Name])
	}
	return h
}

// holds reports whether the switch rules anything at a time. A clock that is set back ends a
// disarming, which it would otherwise prolong.
func (h hold) holds(now time.Time) bool {
	return now.Before(h.end) && (h.armed || !now.Before(h.since.Add(-time.Minute)))
}

// over lays the switch over the settings that are planned for a time.
func (h hold) over(s detect.Settings, now time.Time) detect.Settings {
	if !h.holds(now) {
		return s
	}
	if now.Before(h.camera) {
		s.Armed = h.armed
	}
	s.Zones = slices.Clone(s.Zones)
	for i, zone := range s.Zones {
		s.Zones[i].Armed = zone.Armed && (h.armed || !now.Before(h.zones[zone.Name]))
	}
	return s
}

// isMisdated reports whether the camera was armed by a clock that has been put right since.
func (h hold) isMisdated(now time.Time) bool {
	return h.armed && h.since.Before(earliest) && !now.Before(earliest)
}
