// Package control lets people and programs steer running cameras: through a
// [Panel], which the page calls, and through NATS requests.
package control

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/nats-io/nats.go/micro"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/pipeline"
)

var (
	// ErrNotFound means that there is no such camera or event.
	ErrNotFound = errors.New("not found")
	// ErrRefused means that a request is malformed or out of range.
	ErrRefused = errors.New("refused")
)

// A Panel holds the controls of a process's cameras. It saves each change before
// it applies it. It is safe for concurrent use.
type Panel struct {
	dir    string
	outbox *bus.Outbox
	log    *slog.Logger
	lister micro.Service

	mu      sync.Mutex
	cameras map[string]*camera
}

type camera struct {
	id string
	// configured are the settings that its choices are laid over.
	configured detect.Settings
	choices    choices
	controls   pipeline.Controls
	console    pipeline.Console
	service    micro.Service
}

// NewPanel returns a panel with no cameras. It keeps their choices in dir, finds
// their events in the outbox, and answers requests on the outbox's server.
func NewPanel(dir string, outbox *bus.Outbox, log *slog.Logger) (p *Panel, err error) {
	p = &Panel{dir: dir, outbox: outbox, log: log, cameras: map[string]*camera{}}
	p.lister, err = p.serveList()
	return p, err
}

// Add brings a camera under the panel, or gives it other configured settings. It
// returns the console to run it with.
func (p *Panel) Add(id string, configured detect.Settings) (_ *pipeline.Console, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.cameras[id]
	if c == nil {
		c = &camera{id: id}
		if c.choices, err = loadChoices(p.path(id)); err != nil {
			return nil, err
		}
	}
	controls, err := c.choices.over(configured)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.path(id), err)
	}
	c.configured, c.controls = configured, controls
	if c.choices.overriding() {
		p.log.Info("settings that were changed while running take the place of those configured", "camera", id)
	}
	if c.service == nil {
		if c.service, err = p.serveCamera(id); err != nil {
			return nil, err
		}
	}
	p.cameras[id] = c
	return &c.console, c.console.Set(c.controls)
}

// Remove forgets a camera. Its choices stay on disk, in case it returns.
func (p *Panel) Remove(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.cameras[id]; c != nil {
		_ = c.service.Stop()
		delete(p.cameras, id)
	}
}

// Cameras returns the status of each, in the order of their IDs.
func (p *Panel) Cameras() []Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := []Status{}
	for _, id := range slices.Sorted(maps.Keys(p.cameras)) {
		all = append(all, p.cameras[id].status())
	}
	return all
}

// Console returns a camera's console, to look through.
func (p *Panel) Console(id string) (console *pipeline.Console, err error) {
	_, err = p.with(id, func(c *camera) error { console = &c.console; return nil })
	return console, err
}

// Status returns one camera's status.
func (p *Panel) Status(id string) (Status, error) {
	return p.with(id, func(*camera) error { return nil })
}

// Change changes a camera's settings.
func (p *Panel) Change(id string, change Change) (Status, error) {
	return p.with(id, func(c *camera) error { return p.choose(c, c.choices.with(change)) })
}

// MarkNormal has a camera trust one of its events, or no longer.
func (p *Panel) MarkNormal(ctx context.Context, id, eventID string, normal bool) (Status, error) {
	var found mark
	var missing error
	if normal {
		found, missing = p.findMark(ctx, id, eventID)
	}
	return p.with(id, func(c *camera) error {
		next := c.choices
		switch at := slices.IndexFunc(next.Normal, func(m mark) bool { return m.EventID == eventID }); {
		case normal == (at >= 0):
			return nil
		case !normal:
			next.Normal = slices.Delete(slices.Clone(next.Normal), at, at+1)
		case missing != nil:
			return missing
		default:
			next.Normal = append(slices.Clip(next.Normal), found)
		}
		return p.choose(c, next)
	})
}

func (p *Panel) findMark(ctx context.Context, id, eventID string) (mark, error) {
	event, ok := p.outbox.Timeline().Find(eventID)
	if !ok || event.Camera != id {
		return mark{}, fmt.Errorf("event %q of camera %s: %w", eventID, id, ErrNotFound)
	}
	example, err := p.outbox.Fetch(ctx, event.Evidence.Example)
	if errors.Is(err, bus.ErrNoObject) {
		err = fmt.Errorf("%w: the event's evidence is gone, so it cannot be learned from", ErrRefused)
	}
	return mark{Mark{eventID, event.StartedAt, event.Reason.Text}, example}, err
}

func (p *Panel) with(id string, do func(*camera) error) (Status, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.cameras[id]
	if c == nil {
		return Status{}, fmt.Errorf("camera %q: %w", id, ErrNotFound)
	}
	err := do(c)
	return c.status(), err
}

func (p *Panel) choose(c *camera, next choices) error {
	controls, err := next.over(c.configured)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err := next.save(p.path(c.id)); err != nil {
		return fmt.Errorf("nothing was changed, since it could not be saved: %w", err)
	}
	c.choices, c.controls = next, controls
	p.log.Info("controls changed", "camera", c.id, "paused", controls.Paused, "sensitivity", controls.Settings.Sensitivity,
		"masks", len(controls.Settings.Ignore), "zones", len(controls.Settings.Zones), "normal", len(controls.Normal))
	return c.console.Set(controls)
}

// Close stops answering requests.
func (p *Panel) Close() {
	for _, status := range p.Cameras() {
		p.Remove(status.Camera)
	}
	_ = p.lister.Stop()
}
