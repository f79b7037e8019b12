package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/store"
)

// A Panel is the [Desk] of a process's cameras. It saves each change before it
// applies it.
type Panel struct {
	worker   string
	archive  bus.Archive
	log      *slog.Logger
	lister   services
	pictures pictures

	mu      sync.Mutex
	cameras map[string]*camera
	// failed says why each of these cameras is not running.
	failed map[string]string
}

type camera struct {
	id, worker string
	store      store.Store
	console    pipeline.Console
	services   services

	// changing is held throughout a change, which may wait for the store. What
	// follows is written under both locks, and read under either.
	changing, mu sync.Mutex
	// configured are the settings that its choices are laid over.
	configured detect.Settings
	choices    choices
	controls   pipeline.Controls
}

// NewPanel returns a panel with no cameras. It finds their events in the archive,
// and answers requests on the archive's servers. Outside a fleet, worker is empty.
func NewPanel(worker string, archive bus.Archive, log *slog.Logger) (p *Panel, err error) {
	p = &Panel{worker: worker, archive: archive, log: log, cameras: map[string]*camera{}, failed: map[string]string{}}
	p.lister, err = p.serveList()
	return p, err
}

// Add brings a camera under the panel, or gives it other configured settings. It
// returns the console to run it with. The camera's choices are kept in the store,
// as controls/ID.json. Calls that add, fail or remove one camera must not overlap.
func (p *Panel) Add(ctx context.Context, id string, configured detect.Settings, kept store.Store) (*pipeline.Console, error) {
	c, err := p.find(id)
	if err != nil {
		c = &camera{id: id, worker: p.worker, store: kept}
		if c.choices, err = loadChoices(ctx, kept, choicesName(id)); err != nil {
			return nil, err
		}
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	controls, err := c.choices.over(configured)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", choicesName(id), err)
	}
	if err := c.apply(configured, c.choices, controls); err != nil {
		return nil, err
	}
	if c.choices.overriding() {
		p.log.Info("settings that were changed while running take the place of those configured", "camera", id)
	}
	if c.services == nil {
		if c.services, err = p.serveCamera(id); err != nil {
			return nil, err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cameras[id] = c
	delete(p.failed, id)
	return &c.console, nil
}

// Remove forgets a camera. Its choices stay in the store, in case it returns.
func (p *Panel) Remove(id string) {
	if c, err := p.find(id); err == nil {
		c.services.stop()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.cameras, id)
	delete(p.failed, id)
}

// Fail lists a camera as offline for a cause, until it is added or removed.
func (p *Panel) Fail(id string, cause error) {
	p.Remove(id)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failed[id] = cause.Error()
}

func (p *Panel) find(id string) (*camera, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.cameras[id]; c != nil {
		return c, nil
	}
	return nil, noCamera(id)
}

func noCamera(id string) error { return fmt.Errorf("camera %q: %w", id, ErrNotFound) }

// Cameras implements [Desk].
func (p *Panel) Cameras(context.Context) []Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := []Status{}
	for _, c := range p.cameras {
		all = append(all, c.status())
	}
	for id, cause := range p.failed {
		all = append(all, absent(id, p.worker, cause))
	}
	slices.SortFunc(all, func(a, b Status) int { return cmp.Compare(a.Camera, b.Camera) })
	return all
}

// Console returns a camera's console, to look through.
func (p *Panel) Console(id string) (*pipeline.Console, error) {
	c, err := p.find(id)
	if err != nil {
		return nil, err
	}
	return &c.console, nil
}

// Status implements [Desk].
func (p *Panel) Status(_ context.Context, id string) (Status, error) {
	c, err := p.find(id)
	if err != nil {
		return Status{}, err
	}
	return c.status(), nil
}

// Change implements [Desk].
func (p *Panel) Change(ctx context.Context, id string, change Change) (Status, error) {
	return p.choose(ctx, id, func(c choices) (choices, error) { return c.with(change), nil })
}

// MarkNormal implements [Desk].
func (p *Panel) MarkNormal(ctx context.Context, id, eventID string, normal bool) (Status, error) {
	return p.choose(ctx, id, func(c choices) (choices, error) {
		switch at := slices.IndexFunc(c.Normal, func(m mark) bool { return m.EventID == eventID }); {
		case normal && at < 0:
			found, err := p.findMark(ctx, id, eventID)
			c.Normal = append(slices.Clip(c.Normal), found)
			return c, err
		case !normal && at >= 0:
			c.Normal = slices.Delete(slices.Clone(c.Normal), at, at+1)
		}
		return c, nil
	})
}

func (p *Panel) findMark(ctx context.Context, id, eventID string) (mark, error) {
	timeline, err := p.archive.Timeline(ctx)
	if err != nil {
		return mark{}, err
	}
	event, ok := timeline.Find(eventID)
	if !ok || event.Camera != id {
		return mark{}, fmt.Errorf("event %q of camera %s: %w", eventID, id, ErrNotFound)
	}
	example, err := p.archive.Fetch(ctx, event.Evidence.Example)
	if errors.Is(err, bus.ErrNoObject) {
		err = fmt.Errorf("%w: the event's evidence is gone, so it cannot be learned from", ErrRefused)
	}
	return mark{Mark{EventID: eventID, StartedAt: event.StartedAt, Reason: event.Reason.Text}, example}, err
}

// choose replaces a camera's choices with what revise makes of them.
func (p *Panel) choose(ctx context.Context, id string, revise func(choices) (choices, error)) (Status, error) {
	c, err := p.find(id)
	if err != nil {
		return Status{}, err
	}
	c.changing.Lock()
	defer c.changing.Unlock()
	next, err := revise(c.choices)
	if err != nil {
		return Status{}, err
	}
	controls, err := next.over(c.configured)
	if err != nil {
		return Status{}, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	// A viewer who leaves must not cut a save short.
	if err := next.save(context.WithoutCancel(ctx), c.store, choicesName(id)); err != nil {
		return Status{}, fmt.Errorf("nothing was changed, since it could not be saved: %w", err)
	}
	p.log.Info("controls changed", "camera", id, "paused", controls.Paused, "sensitivity", controls.Settings.Sensitivity,
		"masks", len(controls.Settings.Ignore), "zones", len(controls.Settings.Zones), "normal", len(controls.Normal))
	err = c.apply(c.configured, next, controls)
	return c.status(), err
}

func (c *camera) apply(configured detect.Settings, chosen choices, controls pipeline.Controls) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.configured, c.choices, c.controls = configured, chosen, controls
	return c.console.Set(controls)
}

// Close stops answering requests.
func (p *Panel) Close() {
	for _, status := range p.Cameras(context.Background()) {
		p.Remove(status.Camera)
	}
	p.lister.stop()
}
