// Package service is `oddcam run` as a library: it watches cameras, its own or a
// fleet's, publishes their messages, and serves the page and the controls.
//
// The program must call [capture.Serve] first in main.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"syscall"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/internal/control"
	"github.com/oddcam/oddcam/stream/internal/web"
)

// A Service holds what cameras share: the way to NATS, their controls and the page.
type Service struct {
	settings Settings
	log      *slog.Logger
	panel    *control.Panel
	page     *web.Server

	// A service that stands alone has these. Exited is signalled when a camera has stopped.
	state   *stateFolder
	outbox  *bus.Outbox
	running map[string]*camera
	exited  chan struct{}

	// One of a fleet has these.
	depot  *bus.Depot
	worker *fleet.Worker
}

// Open starts a service with no cameras. Stored, if not nil, sees each anomaly and
// status message once it is safe. Log may be nil.
func Open(ctx context.Context, settings Settings, stored func(alert.Message), log *slog.Logger) (_ *Service, err error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	log = cmp.Or(log, slog.New(slog.DiscardHandler))
	s := &Service{settings: settings, log: log, running: map[string]*camera{}, exited: make(chan struct{}, 1)}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	var archive bus.Archive
	var name string
	if settings.Worker == nil {
		err = s.standAlone(ctx, stored)
		archive = s.outbox
	} else {
		err = s.join(stored)
		archive, name = s.depot, settings.Worker.Name
	}
	if err != nil {
		return nil, err
	}
	if s.panel, err = control.NewPanel(name, archive, log); err != nil {
		return nil, err
	}
	if s.page != nil {
		s.page.Serve(s.panel, archive, s.worker, log)
	}
	return s, nil
}

func (s *Service) standAlone(ctx context.Context, stored func(alert.Message)) (err error) {
	if s.state, err = openStateFolder(s.settings.State); err != nil {
		return err
	}
	if err := s.listen(); err != nil {
		return err
	}
	s.outbox, err = bus.OpenOutbox(ctx, bus.OutboxOptions{
		Dir: s.state.outbox(), Remote: s.settings.NATS, Listen: s.settings.NATSListen, Hub: s.settings.Hub,
		Retention: s.settings.Evidence, Stored: stored, Log: s.log,
	})
	if err != nil && s.settings.NATS.URL == "" && s.settings.Hub.URL == "" {
		return fmt.Errorf("%w (see --nats and --nats-listen)", err)
	}
	return err
}

func (s *Service) listen() (err error) {
	if s.settings.Listen == "" {
		return nil
	}
	options := web.Options{Address: s.settings.Listen, Token: s.settings.Token, Hosts: s.settings.AllowHosts, Temporary: s.state != nil && s.state.temporary}
	s.page, err = web.Listen(options)
	// Some other program having so common a port is no reason not to watch.
	if errors.Is(err, syscall.EADDRINUSE) && options.Address == DefaultListen {
		s.log.Warn("the page's usual address is taken, so it gets another", "taken", options.Address)
		options.Address = "127.0.0.1:0"
		s.page, err = web.Listen(options)
	}
	if err != nil {
		return fmt.Errorf("the page: %w (see --listen)", err)
	}
	return nil
}

// Page returns the page's URL, if there is one.
func (s *Service) Page() string {
	if s.page == nil {
		return ""
	}
	return s.page.URL()
}

// URL returns where to subscribe.
func (s *Service) URL() string {
	if s.outbox == nil {
		return s.settings.NATS.String()
	}
	return s.outbox.URL()
}

// Close stops the cameras, and then delivers what it can.
func (s *Service) Close() {
	for _, c := range s.running {
		c.stop()
	}
	for _, c := range s.running {
		<-c.done
	}
	if s.page != nil {
		s.page.Close()
	}
	if s.panel != nil {
		s.panel.Close()
	}
	if s.outbox != nil {
		s.outbox.Close()
	}
	if s.depot != nil {
		s.depot.Close()
	}
	if s.state != nil {
		s.state.close()
	}
}
