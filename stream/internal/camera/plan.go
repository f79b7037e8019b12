package camera

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/schedule"
)

// longestSnooze keeps a slip of the finger from silencing a camera for good.
const longestSnooze = 7 * 24 * time.Hour

// configured is what a camera's controls are before any override.
type configured struct {
	settings detect.Settings
	plan     schedule.Plan
	zone     *time.Location
}

func (c configured) local(t time.Time) time.Time { return t.In(cmp.Or(c.zone, time.Local)) }

// controlsAt returns the controls that are in force at a time.
func (s *controlState) controlsAt(now time.Time) Controls {
	now = s.configured.local(now)
	controls, o := s.controls, s.overrides
	plan, settings := s.configured.plan, &controls.Settings
	controls.Paused = controls.Paused || now.Before(o.SnoozedUntil)
	if o.Sensitivity == nil {
		settings.Sensitivity = plan.Sensitivity(now, settings.Sensitivity)
	}

	settings.Armed = settings.Armed || plan.Armed.Contains(now)
	byHand := o.isArmedByHand(now)
	if byHand {
		settings.Armed = *o.Armed
	}
	settings.Zones = slices.Clone(settings.Zones)
	for i, zone := range settings.Zones {
		settings.Zones[i].Armed = (zone.Armed || plan.ArmedZones[zone.Name].Contains(now)) && (!byHand || *o.Armed)
	}
	return controls
}

// isArmedByHand reports whether a change, and not the plan, says if the camera is armed.
func (o overrides) isArmedByHand(now time.Time) bool {
	return o.Armed != nil && (o.ArmedUntil.IsZero() || now.Before(o.ArmedUntil))
}

// nextChange returns when the schedule next arms or disarms the camera or a zone, or zero.
func (c configured) nextChange(now time.Time) (next time.Time) {
	for _, windows := range append(slices.Collect(maps.Values(c.plan.ArmedZones)), c.plan.Armed) {
		if change := windows.NextChange(c.local(now)); !change.IsZero() && (next.IsZero() || change.Before(next)) {
			next = change
		}
	}
	return next
}

// refresh puts the controls for the present into force, if they differ from those that are.
func (c *Controller) refresh() error {
	c.applying.Lock()
	defer c.applying.Unlock()
	state := c.state.Load()
	if state == nil {
		return nil
	}
	controls, current := state.controlsAt(time.Now()), c.monitor.controls.Load()
	sameArming := func(a, b detect.Zone) bool { return a.Armed == b.Armed }
	if state == c.applied && controls.Paused == current.Paused && controls.Settings.Armed == current.Settings.Armed &&
		controls.Settings.Sensitivity == current.Settings.Sensitivity && slices.EqualFunc(controls.Settings.Zones, current.Settings.Zones, sameArming) {
		return nil
	}
	c.applied = state
	return c.monitor.set(controls)
}
