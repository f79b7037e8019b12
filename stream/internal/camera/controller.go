package camera

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

var (
	// ErrRefused means that a request is malformed or out of range.
	ErrRefused = errors.New("refused")
	// ErrNotLoaded means that the camera has yet to read its controls, which a change would replace.
	ErrNotLoaded = errors.New("the camera cannot be changed until it has started")
)

// A Controller changes a camera's controls, and saves each change before it applies it. It
// is safe for concurrent use.
type Controller struct {
	file
	monitor  *Monitor
	reporter fault.Reporter

	// changing is held throughout a change, which may wait for the store. Readers do without it.
	changing sync.Mutex
	state    atomic.Pointer[controlState]
	// applying guards applied, the state that the monitor's controls were last made from.
	applying sync.Mutex
	applied  *controlState
}

// A controlState never changes. Its controls are its overrides, laid over what is configured.
type controlState struct {
	configured configured
	overrides  overrides
	controls   Controls
	// revision is that of the controls' settings, which every status has.
	revision string
}

func newController(camera string, in store.Store, monitor *Monitor, reporter fault.Reporter) *Controller {
	return &Controller{file: newFile(in, "controls/"+camera+".json", "controls", reporter), monitor: monitor, reporter: reporter}
}

// load lays the stored overrides over the configured settings.
func (c *Controller) load(ctx context.Context, base configured) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	state := &controlState{configured: base, controls: Controls{Settings: base.settings}}
	err := c.read(ctx, func(text []byte) error {
		var stored overrides
		err := decodeJSON(text, overridesVersion, &stored)
		if err != nil {
			return err
		}
		state.overrides = stored
		state.controls, err = stored.over(base.settings)
		return err
	})
	if err != nil {
		return err
	}
	state.revision = revisionOf(state.controls.Settings)
	if c.state.Swap(state) == nil && state.overrides.replaceSettings() {
		c.reporter.Info("settings that were changed while running take the place of those configured")
	}
	return c.refresh()
}

// Change applies a change.
func (c *Controller) Change(ctx context.Context, change Change) error {
	return c.revise(ctx, func(s *controlState) (overrides, error) {
		return s.overrides.with(change, s.configured), change.check(s.controls.Settings)
	})
}

// IsMarked reports whether an event has been marked normal.
func (c *Controller) IsMarked(eventID string) bool {
	state := c.state.Load()
	return state != nil && slices.ContainsFunc(state.overrides.Normal, isMarkOf(eventID))
}

// Mark has the camera trust an event, of which example is the stored evidence.
func (c *Controller) Mark(ctx context.Context, mark Mark, example []byte) error {
	return c.revise(ctx, func(s *controlState) (overrides, error) {
		o := s.overrides
		if !slices.ContainsFunc(o.Normal, isMarkOf(mark.EventID)) {
			o.Normal = append(slices.Clip(o.Normal), storedMark{mark, example})
		}
		return o, nil
	})
}

// Unmark undoes [Controller.Mark].
func (c *Controller) Unmark(ctx context.Context, eventID string) error {
	return c.revise(ctx, func(s *controlState) (overrides, error) {
		o := s.overrides
		o.Normal = slices.DeleteFunc(slices.Clone(o.Normal), isMarkOf(eventID))
		return o, nil
	})
}

func isMarkOf(eventID string) func(storedMark) bool {
	return func(m storedMark) bool { return m.EventID == eventID }
}

// revise replaces the overrides with what edit makes of them.
func (c *Controller) revise(ctx context.Context, edit func(*controlState) (overrides, error)) error {
	if c.state.Load() == nil {
		return ErrNotLoaded // asked before the lock, which a slow load holds
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	next := *c.state.Load()
	edited, err := edit(&next)
	if err != nil {
		return err
	}
	next.overrides = edited
	next.controls, err = next.overrides.over(next.configured.settings)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	text, err := next.overrides.encode()
	if err == nil {
		err = c.write(context.WithoutCancel(ctx), text) // a viewer who leaves must not cut a save short
	}
	if err != nil {
		return fmt.Errorf("nothing was changed, since it could not be saved: %w", err)
	}
	c.setAside.Report(nil)
	next.revision = revisionOf(next.controls.Settings)
	c.state.Store(&next)

	settings := next.controls.Settings
	c.reporter.Info("controls changed", "paused", next.controls.Paused, "sensitivity", settings.Sensitivity,
		"masks", len(settings.Ignore), "zones", len(settings.Zones), "normal", len(next.controls.Normal))
	return c.refresh()
}
