// Package controls keeps what people have set for one camera, and lays it over the config and its schedule.
package controls

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/schedule"
)

var (
	// ErrRefused means that a request is malformed or out of range.
	ErrRefused = errors.New("refused")
	// ErrNotLoaded means that the camera has yet to read its controls, which a change would replace.
	ErrNotLoaded = errors.New("the camera cannot be changed until it has started")
)

// loadPatience lets an automation steer a camera as soon as it hears that oddcam is back.
const loadPatience = time.Second

// InForce are the controls at one time.
type InForce struct {
	Settings detect.Settings
	// Normal holds the events that were marked normal, and Wanted those whose like is always to be told.
	Normal, Wanted []*detect.Example
	// Paused keeps the pictures coming, but neither judges nor learns from them.
	Paused bool
}

// A Controller changes a camera's controls, and saves each change before it applies it. It
// is safe for concurrent use.
type Controller struct {
	// Now is the clock. A test may replace it before any other call.
	Now func() time.Time

	file       store.File
	reporter   fault.Reporter
	wrongClock *fault.Tracker

	// changing is held throughout a change, which may wait for the store. Readers do without it.
	changing sync.Mutex
	state    atomic.Pointer[controlState]
	// loaded is closed once there is a state.
	loaded chan struct{}
	// applying guards applied, the state that those in force were last made from.
	applying sync.Mutex
	applied  *controlState
	inForce  atomic.Pointer[InForce]
}

// A controlState never changes. Its controls are its overrides, laid over what is configured.
type controlState struct {
	// planned is configured, with the armed hours that have been drawn.
	configured, planned Config
	overrides           overrides
	controls            InForce
	// revision is that of the controls' settings, which every status has.
	revision string
	hold     hold
	// weeks has the camera's armed hours under the empty name, and each zone's under its own.
	weeks map[string]schedule.Week
}

func newControlState(configured Config, o overrides) (*controlState, error) {
	base := o.planned(configured)
	controls, err := o.over(base.Settings)
	s := &controlState{
		configured, base, o, controls, revisionOf(controls.Settings), o.holdUnder(base), map[string]schedule.Week{},
	}
	if len(base.Plan.Armed) > 0 {
		s.weeks[""] = base.Plan.Armed.Week()
	}
	for _, zone := range controls.Settings.Zones {
		if windows := base.Plan.ArmedZones[zone.Name]; len(windows) > 0 {
			s.weeks[zone.Name] = windows.Week()
		}
	}
	return s, err
}

func fileOf(camera string) string { return "controls/" + camera + ".json" }

// New returns the controller of a camera, which has loaded nothing yet.
func New(camera string, in store.Store, reporter fault.Reporter) *Controller {
	return &Controller{
		file: store.NewFile(in, fileOf(camera), "controls", reporter), reporter: reporter, Now: time.Now,
		loaded: make(chan struct{}),
		wrongClock: reporter.Track(fault.Kind{
			Began: "the clock is wrong, so all armed hours are in force", Ended: "the clock is right again",
		}),
	}
}

// Load lays the stored overrides over the configured settings.
func (c *Controller) Load(ctx context.Context, base Config) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	var stored overrides
	var lacked bool
	err := c.file.Read(ctx, func(text []byte) error {
		var decoded overrides
		if err := store.DecodeJSON(text, overridesVersion, &decoded); err != nil {
			return err
		}
		stored, lacked = decoded.completed(decoded.planned(base), c.Now())
		_, err := stored.over(base.Settings)
		return err
	})
	if err != nil {
		return err
	}
	state, err := newControlState(base, stored)
	if err != nil {
		return err
	}
	if lacked {
		c.keep(ctx, stored)
	}
	if c.state.Swap(state) == nil {
		close(c.loaded)
		if state.overrides.replaceSettings() {
			c.reporter.Info("settings that were changed while running take the place of those configured")
		}
	}
	return c.refresh()
}

// redate makes a switch by hand anew once the clock is right, so that putting that right does not disarm the camera.
func (c *Controller) redate() {
	if state := c.state.Load(); state == nil || !state.hold.isMisdated(c.Now()) || !c.changing.TryLock() {
		return
	}
	defer c.changing.Unlock()
	state := c.state.Load()
	// The rest is as valid as it was.
	next, _ := newControlState(state.configured, state.overrides.switched(true, state.planned, c.Now()))
	c.state.Store(next)
	c.keep(context.Background(), next.overrides)
}

// keep saves what nobody is waiting for.
func (c *Controller) keep(ctx context.Context, o overrides) {
	if err := c.save(ctx, o); err != nil {
		c.reporter.Warn("the controls could not be saved", "error", err)
	}
}

func (c *Controller) save(ctx context.Context, o overrides) error {
	o.Version = overridesVersion
	return c.file.WriteJSON(context.WithoutCancel(ctx), o) // a viewer who leaves must not cut a save short
}

// Change applies a change.
func (c *Controller) Change(ctx context.Context, change Change) error {
	return c.revise(ctx, func(s *controlState) (overrides, error) {
		return s.overrides.with(change, s.configured, c.Now()), change.check(s, c.Now())
	})
}

// revise replaces the overrides with what edit makes of them.
func (c *Controller) revise(ctx context.Context, edit func(*controlState) (overrides, error)) error {
	select { // before the lock, which a slow load holds
	case <-c.loaded:
	case <-time.After(loadPatience):
		return ErrNotLoaded
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	state := c.state.Load()
	edited, err := edit(state)
	if err != nil {
		return err
	}
	next, err := newControlState(state.configured, edited)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err := c.save(ctx, edited); err != nil {
		return fmt.Errorf("nothing was changed, since it could not be saved: %w", err)
	}
	c.file.SetAside.Report(nil)
	c.state.Store(next)

	settings := next.controls.Settings
	c.reporter.Info("controls changed", "paused", next.controls.Paused, "sensitivity", settings.Sensitivity,
		"masks", len(settings.Ignore), "zones", len(settings.Zones), "normal", len(next.controls.Normal),
		"always", len(next.controls.Wanted))
	return c.refresh()
}

// Close withdraws its faults.
func (c *Controller) Close() {
	c.file.SetAside.Forget()
	c.wrongClock.Forget()
}
