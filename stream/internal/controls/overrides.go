package controls

import (
	"cmp"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/gravity"
)

const overridesVersion = 1

// overrides are all the changes to one camera so far, as they are stored.
type overrides struct {
	Version int `json:"version"`
	Values
	Normal []Lesson `json:"normal,omitempty"`
	Always []Lesson `json:"always,omitempty"`
	// ConfiguredZones are those that the config had when Zones was set.
	ConfiguredZones *[]detect.Zone `json:"configured_zones,omitempty"`
	handSwitch
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	MutedUntil   time.Time `json:"muted_until,omitzero"`
	// MutedLike is that of the event on which the mute was pressed, if it was on one.
	MutedLike *gravity.Gravity `json:"muted_like,omitempty"`
}

func (o overrides) with(change Change, base Config, now time.Time) overrides {
	for name, revert := range reverters {
		if change.Reset || slices.Contains(change.Revert, name) {
			revert(&o)
		}
	}
	o.Paused = cmp.Or(change.Paused, o.Paused)
	o.Sensitivity = cmp.Or(change.Sensitivity, o.Sensitivity)
	o.MuteAnimals = cmp.Or(change.MuteAnimals, o.MuteAnimals)
	o.Ignore = cmp.Or(change.Ignore, o.Ignore)
	if change.Zones != nil {
		o.Zones, o.ConfiguredZones = change.Zones, new(append([]detect.Zone{}, base.Settings.Zones...))
	}
	if change.Armed != nil {
		o = o.switched(*change.Armed, base, now)
	}
	if change.Away != nil && *change.Away != o.Away {
		o.Armed, o.handSwitch = nil, handSwitch{Away: *change.Away}
	}
	if change.Paused != nil {
		o.SnoozedUntil = time.Time{}
	}
	if change.SnoozeSeconds != nil {
		o.SnoozedUntil = now.Add(time.Duration(*change.SnoozeSeconds * float64(time.Second))).Round(0)
	}
	if change.MuteSeconds != nil {
		o.MutedUntil = now.Add(time.Duration(*change.MuteSeconds * float64(time.Second))).Round(0)
		o.MutedLike = change.MutedGravity
	}
	return o
}

// completed fills in what a file of an earlier release or config lacks, and reports whether there was any.
func (o overrides) completed(base Config, now time.Time) (_ overrides, lacked bool) {
	if o.Zones != nil && o.ConfiguredZones == nil {
		// A zone that is missing from the list may be newer than that. One that is armed comes back.
		o.ConfiguredZones = new(slices.DeleteFunc(append([]detect.Zone{}, base.Settings.Zones...), base.arms))
		lacked = true
	}
	if o.Armed == nil {
		return o, lacked
	}
	isEndless := *o.Armed && base.nextDisarming(now).IsZero() // as when the config has lost its windows
	if !o.ArmedSince.IsZero() && !isEndless {
		return o, lacked
	}
	armed, holds := *o.Armed, o.ArmedUntil.IsZero() || now.Before(o.ArmedUntil)
	o.Armed, o.handSwitch = nil, handSwitch{}
	if holds {
		o = o.switched(armed, base, now)
	}
	return o, true
}

func (o overrides) mutesAnimals() bool { return o.MuteAnimals != nil && *o.MuteAnimals }

// replaceSettings reports whether any configured setting is overridden.
func (o overrides) replaceSettings() bool {
	return o.Sensitivity != nil || o.Ignore != nil || o.Zones != nil
}

// layOver returns some settings with those that are overridden in their place.
func (o overrides) layOver(s detect.Settings) detect.Settings {
	s.Sensitivity = *cmp.Or(o.Sensitivity, &s.Sensitivity)
	s.Ignore = *cmp.Or(o.Ignore, &s.Ignore)
	if o.Zones != nil {
		s.Zones = mergeZones(*o.Zones, *cmp.Or(o.ConfiguredZones, &s.Zones), s.Zones)
	}
	return s
}

// over returns the controls that result from laying the overrides over some settings.
func (o overrides) over(s detect.Settings) (InForce, error) {
	controls := InForce{Settings: o.layOver(s), Paused: o.Paused != nil && *o.Paused}
	var err error
	if controls.Normal, err = examplesOf(o.Normal); err != nil {
		return controls, err
	}
	if controls.Wanted, err = examplesOf(o.Always); err != nil {
		return controls, err
	}
	return controls, controls.Settings.Validate()
}
