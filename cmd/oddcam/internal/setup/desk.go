// Package setup keeps the cameras and the notifiers that were set up on the page, and runs them beside
// those of the command line or of a config file.
package setup

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/service"
)

// Given are the cameras and the notifiers that the page cannot change.
type Given struct {
	// By says where they come from, and is empty if there is nothing but the page.
	By        string
	Cameras   map[string]service.Camera
	Notifiers []notify.Notifier
}

// A Desk is the [service.Settings.Setup] of one state folder. It is safe for concurrent use.
type Desk struct {
	// Probe is the UDP address at which cameras are looked for.
	Probe string
	// Welcome is called for each camera before it starts.
	Welcome func(id string, c service.Camera)

	state   string
	reloads chan map[string]service.Camera
	// started is closed once there is a service.
	started chan struct{}
	service *service.Service

	mu     sync.Mutex
	given  Given
	stored stored
}

// Open reads what a state folder has.
func Open(state string, given Given) (*Desk, error) {
	s, err := load(state)
	return &Desk{
		state: state, given: given, stored: s, reloads: make(chan map[string]service.Camera, 1), started: make(chan struct{}),
	}, err
}

// Remember stores the command line's one camera, at an address, and its notifiers. A later start with no source
// takes them up.
func (d *Desk) Remember(id string, a config.Address, log *slog.Logger) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stored.forget()
	_, isSetUp := d.stored.Cameras[id]
	if c, err := rememberCamera(a, d.given.Cameras[id]); err == nil && !isSetUp {
		d.stored.Cameras[id] = c
	}
	for _, given := range d.given.Notifiers {
		_, isSetUp := d.stored.Notifiers[given.String()]
		if n, ok := rememberNotifier(given); ok && !isSetUp {
			d.stored.Notifiers[given.String()] = n
		}
	}
	if err := d.stored.save(d.state); err != nil {
		log.Warn("a start with no source will not know of this camera", "error", err)
	}
}

// own returns what is in force of that which is stored: nothing that is also given.
func (g Given) own(s stored) stored {
	s = s.clone()
	if g.By != "" {
		s.forget()
	}
	for id := range g.Cameras {
		delete(s.Cameras, id)
	}
	for _, n := range g.Notifiers {
		delete(s.Notifiers, n.String())
	}
	return s
}

// with returns all that is to run.
func (g Given) with(s stored) (_ Given, err error) {
	own := g.own(s)
	all := Given{g.By, map[string]service.Camera{}, slices.Clip(g.Notifiers)}
	maps.Copy(all.Cameras, g.Cameras)
	for id, c := range own.Cameras {
		if all.Cameras[id], err = c.running(); err != nil {
			return all, fmt.Errorf("%s: camera %s: %w", fileName, id, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own.Notifiers)) {
		all.Notifiers = append(all.Notifiers, own.Notifiers[name].running())
	}
	return all, service.Settings{Notifiers: all.Notifiers}.Validate()
}

// All returns what is to run now.
func (d *Desk) All() (Given, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	all, err := d.given.with(d.stored)
	d.welcome(all)
	return all, err
}

func (d *Desk) welcome(all Given) {
	for id, c := range all.Cameras {
		if d.Welcome != nil {
			d.Welcome(id, c)
		}
	}
}

// Run has a service, which was opened with the notifiers of [Desk.All], watch its cameras and follow each change.
func (d *Desk) Run(ctx context.Context, s *service.Service, cameras map[string]service.Camera) error {
	d.service = s
	close(d.started)
	err := s.Run(ctx, cameras, d.reloads)
	d.mu.Lock() // for good, since no change may come while the service closes
	return err
}

// Give replaces what is given.
func (d *Desk) Give(given Given) error {
	<-d.started
	d.mu.Lock()
	defer d.mu.Unlock()
	all, err := given.with(d.stored)
	if err != nil {
		return err
	}
	d.given = given
	return d.apply(all)
}

// change stores an edit, and then applies it.
func (d *Desk) change(edit func(stored) error) error {
	<-d.started
	d.mu.Lock()
	defer d.mu.Unlock()
	next := d.stored.clone()
	if err := edit(next); err != nil {
		return err
	}
	all, err := d.given.with(next)
	if err != nil {
		return err
	}
	if err := next.save(d.state); err != nil {
		return fmt.Errorf("nothing was changed, since it could not be saved: %w", err)
	}
	d.stored = next
	return d.apply(all)
}

func (d *Desk) apply(all Given) error {
	d.welcome(all)
	err := d.service.SetNotifiers(all.Notifiers)
	select {
	case <-d.reloads: // it was never taken, and is now out of date
	default:
	}
	d.reloads <- all.Cameras
	return err
}
