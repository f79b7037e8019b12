package controls

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/schedule"
)

// Every switch by hand ends. Arming may have to last a holiday, and disarming must not outlast a day's work.
const longestArmed, longestDisarmed = 30 * 24 * time.Hour, 12 * time.Hour

// A handSwitch is when a camera was armed or disarmed by hand, and when that ends at the latest.
type handSwitch struct {
	ArmedSince time.Time `json:"armed_since,omitzero"`
	ArmedUntil time.Time `json:"armed_until,omitzero"`
}

// switched returns the overrides after a switch by hand. Disarming what only a hand has armed just
// undoes that.
func (o overrides) switched(armed bool, base Config, now time.Time) overrides {
	now = base.local(now).Round(0)
	o.Armed, o.handSwitch = &armed, handSwitch{now, now.Add(longestArmed)}
	if !armed {
		o.ArmedUntil = now.Add(longestDisarmed)
	}
	o.ArmedUntil = o.switchEnd(base)
	if !o.ArmedUntil.After(now) {
		o.Armed, o.handSwitch = nil, handSwitch{}
	}
	return o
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
	if *o.Armed && !change.IsZero() && windows.Contains(change) {
		change = windows.NextChange(change)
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
