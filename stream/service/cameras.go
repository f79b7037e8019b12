package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// A camera is one that has been started.
type camera struct {
	config Camera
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

// Run watches cameras, by ID, until ctx ends or all their clips have. It switches
// to each set that arrives on reloads, and restarts only those that have changed.
func (s *Service) Run(ctx context.Context, cameras map[string]Camera, reloads <-chan map[string]Camera) error {
	if s.worker != nil {
		return errors.New("a worker has no cameras of its own")
	}
	if err := s.switchTo(ctx, cameras); err != nil {
		return err
	}
	for slices.ContainsFunc(slices.Collect(maps.Values(s.running)), func(c *camera) bool { return !c.stopped() }) {
		select {
		case <-s.exited:
		case next := <-reloads:
			if err := s.switchTo(ctx, next); err != nil {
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
func (s *Service) switchTo(ctx context.Context, cameras map[string]Camera) error {
	changed := map[string]pipeline.Camera{}
	for id, c := range cameras {
		if old := s.running[id]; old != nil && !old.stopped() && reflect.DeepEqual(old.config, c) {
			continue
		}
		prepared, err := c.Prepare(id)
		if err != nil {
			return err
		}
		changed[id] = prepared
	}
	for id, prepared := range changed {
		console, err := s.panel.Add(ctx, id, prepared.Settings, s.state.store())
		if err != nil {
			return err
		}
		prepared.Console = console
		changed[id] = prepared
	}

	var stopping sync.WaitGroup
	for id, old := range s.running {
		_, stays := cameras[id]
		if _, restarts := changed[id]; restarts || !stays {
			delete(s.running, id)
			old.stop()
			stopping.Go(func() {
				if <-old.done; !stays {
					s.panel.Remove(id)
				}
			})
		}
	}
	stopping.Wait()
	for id, prepared := range changed {
		s.start(ctx, prepared, cameras[id], len(cameras) > 1)
	}
	return nil
}

func (s *Service) start(ctx context.Context, p pipeline.Camera, settings Camera, amongOthers bool) {
	p.Log, p.Store, p.Evidence = s.log, s.state.store(), pipeline.FullEvidence
	p.Sink = func(m alert.Message) error {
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
