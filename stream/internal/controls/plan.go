package controls

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/schedule"
)

// longestSnooze keeps a slip of the finger from silencing a camera for good.
const longestSnooze = 7 * 24 * time.Hour

// walkTest is how long one arms the whole picture, and lets nothing be learned.
const walkTest = 2 * time.Minute

// earliest is a time before this program was written.
var earliest = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// A Config is what a camera's controls are before any override.
type Config struct {
	Settings detect.Settings
	Plan     schedule.Plan
	Zone     *time.Location
	// FilteredZones are those that notifiers name.
	FilteredZones []string
	// LastWatched is when the camera last saw a frame before it was started, or zero.
	LastWatched time.Time
}

func (c Config) local(t time.Time) time.Time { return t.In(cmp.Or(c.Zone, time.Local)) }

// checkClock says why a time is plainly wrong, if the plan goes by it. A machine with no clock of
// its own starts from when its system was built, or was last shut down.
func (c Config) checkClock(now time.Time) error {
	const slack = 10 * time.Minute
	switch {
	case len(c.Plan.Armed)+len(c.Plan.ArmedZones) == 0:
	case now.Before(earliest):
		return fmt.Errorf("it says that the year is %d: set it", now.Year())
	case now.Before(c.LastWatched.Add(-slack)):
		return fmt.Errorf("it is behind %s, when the camera was last watched: set it or, if it is right, restart oddcam",
			c.local(c.LastWatched).Format(time.DateTime))
	}
	return nil
}

// settingsAt returns some settings as the plan has them at a time.
func (c Config) settingsAt(now time.Time, s detect.Settings) detect.Settings {
	if c.checkClock(now) != nil {
		return c.Plan.AtUnknownTime(s)
	}
	return c.Plan.At(c.local(now), s)
}

// controlsAt returns the controls that are in force at a time.
func (s *controlState) controlsAt(now time.Time) InForce {
	controls := s.controls
	controls.Paused = controls.Paused || isRunning(s.overrides.SnoozedUntil, now)
	controls.Settings = s.hold.over(s.planned.settingsAt(now, controls.Settings), now)
	controls.Settings.NoLearning = s.overrides.isInWalkTest(now)
	controls.Settings.Armed = controls.Settings.Armed || s.overrides.Away || controls.Settings.NoLearning
	controls.Settings.Sensitivity = *cmp.Or(s.overrides.Sensitivity, &controls.Settings.Sensitivity)
	return controls
}

// isRunning reports whether a snooze or a mute is. A clock that is set far back ends it.
func isRunning(until, now time.Time) bool {
	return now.Before(until) && until.Sub(now) <= longestSnooze
}

// IsInWalkTest reports whether a time is in the latest one.
func (c *Controller) IsInWalkTest(t time.Time) bool {
	state := c.state.Load()
	return state != nil && state.overrides.isInWalkTest(t)
}

// refresh puts the controls for the present into force, if they differ from those that are.
func (c *Controller) refresh() error {
	c.applying.Lock()
	defer c.applying.Unlock()
	state, now := c.state.Load(), c.Now()
	if state == nil {
		return nil
	}
	c.wrongClock.Report(state.planned.checkClock(now))
	controls, current := state.controlsAt(now), c.inForce.Load()
	sameArming := func(a, b detect.Zone) bool { return a.Armed == b.Armed }
	if state == c.applied && controls.Paused == current.Paused && controls.Settings.Armed == current.Settings.Armed &&
		controls.Settings.Sensitivity == current.Settings.Sensitivity &&
		controls.Settings.NoLearning == current.Settings.NoLearning &&
		slices.EqualFunc(controls.Settings.Zones, current.Settings.Zones, sameArming) {
		return nil
	}
	if current != nil && current.Settings.Armed != controls.Settings.Armed {
		c.reporter.Info("arming changed", "armed", controls.Settings.Armed)
	}
	c.applied = state
	if err := controls.Settings.Validate(); err != nil {
		return err
	}
	c.inForce.Store(&controls)
	return nil
}

// Present returns the controls that are in force, or nil before they are loaded. It returns the
// same ones until they change.
func (c *Controller) Present() (*InForce, error) {
	c.redate()
	err := c.refresh()
	return c.inForce.Load(), err
}
