// Package service runs the cameras of a config, and publishes their messages.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"syscall"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/control"
	"github.com/oddcam/oddcam/stream/web"
)

// A Service holds what cameras share: the state folder, the way to NATS and the page.
type Service struct {
	settings config.Service
	log      *slog.Logger
	state    *stateFolder
	outbox   *bus.Outbox
	panel    *control.Panel
	page     *web.Server

	running map[string]*camera
	// exited is signalled when a camera has stopped.
	exited chan struct{}
}

// Open starts a service with no cameras. Stored sees each anomaly and status
// message once it is safe.
func Open(ctx context.Context, settings config.Service, stored func(alert.Message), log *slog.Logger) (_ *Service, err error) {
	s := &Service{settings: settings, log: log, running: map[string]*camera{}, exited: make(chan struct{}, 1)}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if s.state, err = openStateFolder(settings.State); err != nil {
		return nil, err
	}
	if err := s.listen(); err != nil {
		return nil, err
	}
	s.outbox, err = bus.OpenOutbox(ctx, bus.OutboxOptions{
		Dir: s.state.outbox(), Remote: settings.NATS, Listen: settings.NATSListen,
		Retention: settings.Evidence, Stored: stored, Log: log,
	})
	if err != nil && settings.NATS.URL == "" {
		return nil, fmt.Errorf("%w (see --nats and --nats-listen)", err)
	} else if err != nil {
		return nil, err
	}
	if s.panel, err = control.NewPanel(s.state.controls(), s.outbox, log); err != nil {
		return nil, err
	}
	if s.page != nil {
		s.page.Serve(s.panel, s.outbox, log)
	}
	return s, nil
}

func (s *Service) listen() (err error) {
	if s.settings.Listen == "" {
		return nil
	}
	options := web.Options{Address: s.settings.Listen, Token: s.settings.Token, Hosts: s.settings.AllowHosts, Temporary: s.state.temporary}
	s.page, err = web.Listen(options)
	// Some other program having so common a port is no reason not to watch.
	if errors.Is(err, syscall.EADDRINUSE) && options.Address == web.DefaultAddress {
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
func (s *Service) URL() string { return s.outbox.URL() }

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
	if s.state != nil {
		s.state.close()
	}
}
