package service

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// fleetSavePeriod is long because models are most of a fleet's traffic.
	fleetSavePeriod = 20 * time.Minute
	// A camera that cannot run is tried again after retryCamera.
	retryCamera = 30 * time.Second
)

func (s *Service) join(stored func(alert.Message)) (err error) {
	if s.settings.State != "" {
		s.log.Info("a worker keeps everything in NATS, and does not use the state folder")
	}
	if err := s.listen(); err != nil {
		return err
	}
	s.depot, err = bus.OpenDepot(bus.DepotOptions{
		Remote: s.settings.NATS, Worker: s.settings.Worker.Name, Retention: s.settings.Evidence, Stored: stored, Log: s.log,
	})
	if err == nil {
		s.worker, err = fleet.NewWorker(s.depot.Conns()[0], *s.settings.Worker, s.log)
	}
	return err
}

// work runs the worker until ctx ends.
func (s *Service) work(ctx context.Context, reloads <-chan *config.Config) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.worker.Run(ctx, s.hold)
	}()
	for {
		select {
		case <-reloads:
			s.log.Warn("changes to a worker's config take effect at the next start")
		case <-done:
			return nil
		}
	}
}

// hold watches a camera for as long as it is this worker's. One that cannot run
// is kept and reported offline, since it would fare no better on another.
func (s *Service) hold(ctx context.Context, t *fleet.Tenure) {
	defer s.log.Info("letting go", "camera", t.Camera)
	courier := s.depot.Courier(t.Camera, t)
	defer courier.Close()
	defer s.panel.Remove(t.Camera)
	for reported := ""; ctx.Err() == nil; {
		err := s.watch(ctx, t, courier)
		if err != nil && ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			s.log.Error("stopped", "camera", t.Camera, "error", err)
			courier.Send(alert.Message{ID: uuid.NewString(), Type: alert.CameraStatus, Time: time.Now(), Status: &alert.Status{
				Camera: t.Camera, State: alert.Offline, Detail: reported,
			}})
		}
		if err != nil {
			s.panel.Fail(t.Camera, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryCamera):
		}
	}
}

func (s *Service) watch(ctx context.Context, t *fleet.Tenure, courier *bus.Courier) error {
	definition, err := config.ParseDefinition(t.Definition)
	if err != nil {
		return err
	}
	c, err := definition.Camera()
	if err != nil {
		return err
	}
	p, err := Prepare(t.Camera, c)
	if err != nil {
		return err
	}
	if p.Model, err = readSeed(ctx, t); err != nil {
		return err
	}
	if p.Console, err = s.panel.Add(ctx, t.Camera, p.Settings, t); err != nil {
		return err
	}
	p.Log, p.Store, p.Evidence = s.log, t, pipeline.FullEvidence
	p.SavePeriod = fleetSavePeriod*3/4 + rand.N(fleetSavePeriod/2) // or cameras that start together would save together
	p.Sink = func(m alert.Message) error {
		courier.Send(m)
		return nil
	}
	s.log.Info("starting", "camera", p.Camera, "source", p.Source.String())
	return p.Run(ctx)
}

func readSeed(ctx context.Context, t *fleet.Tenure) (*detect.Model, error) {
	file, err := t.Seed(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return detect.ReadModel(bytes.NewReader(file))
}
