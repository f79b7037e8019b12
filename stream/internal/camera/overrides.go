package camera

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

const overridesVersion = 1

// A Mark is an event that was marked normal.
type Mark struct {
	EventID   string    `json:"event_id"`
	StartedAt time.Time `json:"started_at"`
	Reason    string    `json:"reason"`
	// Excuses says in a sentence what no longer alerts. It is worked out, not stored.
	Excuses string `json:"excuses,omitempty"`
}

// overrides are all the changes to one camera so far, as they are stored.
type overrides struct {
	Version int `json:"version"`
	Values
	Normal []storedMark `json:"normal,omitempty"`
	// ArmedUntil is when Armed lapses, or zero for never.
	ArmedUntil   time.Time `json:"armed_until,omitzero"`
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
}

type storedMark struct {
	Mark
	Example []byte `json:"example"`
}

func (o overrides) encode() ([]byte, error) {
	o.Version = overridesVersion
	return json.Marshal(o)
}

func (o overrides) with(change Change, base configured) overrides {
	for name, revert := range reverters {
		if change.Reset || slices.Contains(change.Revert, name) {
			revert(&o.Values)
		}
	}
	o.Paused = cmp.Or(change.Paused, o.Paused)
	o.Sensitivity = cmp.Or(change.Sensitivity, o.Sensitivity)
	o.Ignore = cmp.Or(change.Ignore, o.Ignore)
	o.Zones = cmp.Or(change.Zones, o.Zones)
	now := time.Now()
	if change.Armed != nil {
		o.Armed, o.ArmedUntil = change.Armed, base.nextChange(now)
	}
	if change.Paused != nil {
		o.SnoozedUntil = time.Time{}
	}
	if change.SnoozeSeconds != nil {
		o.SnoozedUntil = now.Add(time.Duration(*change.SnoozeSeconds * float64(time.Second))).Round(0)
	}
	return o
}

// replaceSettings reports whether any configured setting is overridden.
func (o overrides) replaceSettings() bool {
	return o.Sensitivity != nil || o.Ignore != nil || o.Zones != nil
}

// over returns the controls that result from laying the overrides over some settings.
func (o overrides) over(s detect.Settings) (Controls, error) {
	s.Sensitivity = *cmp.Or(o.Sensitivity, &s.Sensitivity)
	s.Ignore = *cmp.Or(o.Ignore, &s.Ignore)
	s.Zones = *cmp.Or(o.Zones, &s.Zones)
	controls := Controls{Settings: s, Paused: o.Paused != nil && *o.Paused}
	if len(o.Normal) > detect.MaxExamples {
		return controls, fmt.Errorf("no more than %d events can be marked normal: undo one first", detect.MaxExamples)
	}
	for _, mark := range o.Normal {
		example := new(detect.Example)
		if err := example.UnmarshalBinary(mark.Example); err != nil {
			return controls, fmt.Errorf("event %s: %w", mark.EventID, err)
		}
		controls.Normal = append(controls.Normal, example)
	}
	return controls, s.Validate()
}
