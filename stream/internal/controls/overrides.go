package controls

import (
	"cmp"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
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
	mute
	LongerMute mute `json:"longer_mute,omitzero"`
	// WalkTestUntil is the end of the latest walk test.
	WalkTestUntil time.Time `json:"walk_test_until,omitzero"`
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
	o.ArmedHours = cmp.Or(change.ArmedHours, o.ArmedHours)
	zones := o.layOver(base.Settings).Zones
	o.ArmedZones = o.zoneHours(change.ArmedZones, zones, *cmp.Or(change.Zones, &zones))
	if change.Zones != nil {
		o.Zones, o.ConfiguredZones = change.Zones, new(append([]detect.Zone{}, base.Settings.Zones...))
	}
	if change.Armed != nil {
		o = o.switched(*change.Armed, o.planned(base), now)
	}
	if change.Away != nil && *change.Away != o.Away {
		o.Armed, o.handSwitch = nil, handSwitch{Away: *change.Away}
	}
	if change.Paused != nil {
		o.SnoozedUntil = time.Time{}
	}
	if change.SnoozeSeconds != nil {
		o.SnoozedUntil = after(now, *change.SnoozeSeconds)
	}
	if change.MuteSeconds != nil {
		o = o.muted(mute{after(now, *change.MuteSeconds), change.MutedGravity}, now)
	}
	if change.WalkTest != nil && *change.WalkTest {
		o.WalkTestUntil = after(now, walkTest.Seconds())
	} else if change.WalkTest != nil && o.isInWalkTest(now) {
		o.WalkTestUntil = after(now, 0)
	}
	return o
}

func after(t time.Time, seconds float64) time.Time {
	return t.Add(time.Duration(seconds * float64(time.Second))).Round(0)
}

func (o overrides) isInWalkTest(t time.Time) bool {
	return t.Before(o.WalkTestUntil) && o.WalkTestUntil.Sub(t) <= walkTest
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
	return o.withoutFixedArming(s)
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
