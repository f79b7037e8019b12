package service

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// Models are most of a fleet's traffic, so they are saved as seldom as lets a crash
	// lose under five minutes. The spread keeps cameras from saving together.
	fleetSavePeriod, fleetSaveSpread = 4 * time.Minute, 45 * time.Second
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

// Work watches this worker's share of its fleet's cameras, until ctx ends. Define
// reads what [fleet.Fleet.Add] was given for one.
func (s *Service) Work(ctx context.Context, define func(definition []byte) (Camera, error)) error {
	if s.worker == nil {
		return errors.New("the service is not a worker")
	}
	s.worker.Run(ctx, func(ctx context.Context, t *fleet.Tenure) { s.hold(ctx, t, define) })
	return nil
}

// hold watches a camera for as long as it is this worker's. One that cannot run
// is kept and reported offline, since it would fare no better on another.
func (s *Service) hold(ctx context.Context, t *fleet.Tenure, define func([]byte) (Camera, error)) {
	defer s.log.Info("letting go", "camera", t.Camera)
	courier := s.depot.Courier(t.Camera, t)
	defer courier.Close()
	defer s.panel.Remove(t.Camera)
	for reported := ""; ctx.Err() == nil; {
		c, err := define(t.Definition)
		if err == nil {
			err = s.watch(ctx, t, c, courier)
		}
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

func (s *Service) watch(ctx context.Context, t *fleet.Tenure, c Camera, courier *bus.Courier) error {
	p, err := c.Prepare(t.Camera)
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
	p.SavePeriod = fleetSavePeriod + rand.N(fleetSaveSpread)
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
