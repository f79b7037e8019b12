// Package service runs the cameras of a config, and publishes their messages.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// A Service holds what cameras share: the state folder and the way to NATS.
type Service struct {
	settings config.Service
	log      *slog.Logger
	state    *stateFolder
	outbox   *bus.Outbox
	health   *health

	running map[string]*camera
	// exited is signalled when a camera has stopped.
	exited chan struct{}
}

// A camera is one that has been started.
type camera struct {
	config config.Camera
	stop   context.CancelFunc
	done   chan struct{}
	err    error
}

func (c *camera) stopped() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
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
	if s.health, err = serveHealth(ctx, settings.Listen, log); err != nil {
		return nil, err
	}
	s.outbox, err = bus.OpenOutbox(ctx, bus.OutboxOptions{
		Dir: s.state.outbox(), Remote: settings.NATS, Listen: settings.NATSListen, Stored: stored, Log: log,
	})
	if err != nil && settings.NATS.URL == "" {
		return nil, fmt.Errorf("%w (see --nats and --nats-listen)", err)
	}
	return s, err
}

// URL returns where to subscribe.
func (s *Service) URL() string { return s.outbox.URL() }

// Run watches cameras until ctx ends or all their clips have, and switches to
// each config that arrives on reloads.
func (s *Service) Run(ctx context.Context, cameras map[string]config.Camera, reloads <-chan *config.Config) error {
	if err := s.switchTo(ctx, cameras); err != nil {
		return err
	}
	for slices.ContainsFunc(slices.Collect(maps.Values(s.running)), func(c *camera) bool { return !c.stopped() }) {
		select {
		case <-s.exited:
		case next := <-reloads:
			if next.Service != s.settings {
				s.log.Warn("changes to nats, listen and state take effect at the next start")
			}
			if err := s.switchTo(ctx, next.Cameras); err != nil {
				s.log.Error("keeping the old config", "error", err)
			}
		}
	}
	var errs []error
	for _, c := range s.running {
		errs = append(errs, c.err)
	}
	return errors.Join(errs...)
}

// switchTo restarts the cameras that differ from those running. If any cannot be
// prepared, it changes nothing.
func (s *Service) switchTo(ctx context.Context, cameras map[string]config.Camera) error {
	changed := map[string]pipeline.Camera{}
	for id, c := range cameras {
		if old := s.running[id]; old != nil && !old.stopped() && reflect.DeepEqual(old.config, c) {
			continue
		}
		prepared, err := Prepare(id, c)
		if err != nil {
			return err
		}
		changed[id] = prepared
	}

	var stopping sync.WaitGroup
	for id, old := range s.running {
		_, stays := cameras[id]
		if _, restarts := changed[id]; restarts || !stays {
			delete(s.running, id)
			old.stop()
			stopping.Go(func() {
				<-old.done
				s.health.remove(id)
			})
		}
	}
	stopping.Wait()
	for id, prepared := range changed {
		s.start(ctx, prepared, cameras[id], len(cameras) > 1)
	}
	return nil
}

// Prepare loads a camera's model, and makes sure of its clips if it has any.
func Prepare(id string, c config.Camera) (p pipeline.Camera, err error) {
	p = pipeline.Camera{Source: c.Source, Config: pipeline.Config{Camera: id, Settings: c.Settings, FPS: c.FPS}}
	if !c.Source.IsLive() {
		if _, err := capture.FindClips(c.Source.String()); err != nil {
			return p, err
		}
	}
	if c.Model != "" {
		p.Model, err = pipeline.LoadModel(c.Model)
	}
	return p, err
}

func (s *Service) start(ctx context.Context, p pipeline.Camera, settings config.Camera, amongOthers bool) {
	p.Log, p.Checkpoint = s.log, s.state.checkpoint(p.Camera)
	p.Sink = func(m alert.Message) error {
		s.health.note(m)
		s.outbox.Send(m)
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	c := &camera{config: settings, stop: stop, done: make(chan struct{})}
	s.running[p.Camera] = c
	s.log.Info("starting", "camera", p.Camera, "source", p.Source.String())
	go func() {
		if c.err = p.Run(ctx); c.err != nil && amongOthers {
			c.err = fmt.Errorf("camera %s: %w", p.Camera, c.err)
			s.log.Error("stopped", "error", c.err)
		}
		close(c.done)
		select {
		case s.exited <- struct{}{}:
		default:
		}
	}()
}

// Close stops the cameras, and then delivers what it can.
func (s *Service) Close() {
	for _, c := range s.running {
		c.stop()
	}
	for _, c := range s.running {
		<-c.done
	}
	if s.outbox != nil {
		s.outbox.Close()
	}
	if s.health != nil {
		s.health.close()
	}
	if s.state != nil {
		s.state.close()
	}
}
