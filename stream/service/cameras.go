package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/nats/fleet"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/record"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/internal/supervisor"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// Models are most of a fleet's traffic, so they are saved as seldom as lets a crash lose
// under five minutes. The spread keeps cameras from saving together.
const (
	fleetSavePeriod = 4 * time.Minute
	fleetSaveSpread = 45 * time.Second
)

// Run watches cameras, by ID, until ctx ends or all their clips have. It switches to each
// set that arrives on reloads, and restarts only the cameras that have changed, or whose
// model's file has. It looks at those files by itself, too. A set that fails [Settings.Check] is refused whole.
//
// A camera that fails is offline, says why, and is tried again. Only a recording that does
// not loop is given up: when it breaks off or, with no reloads to wait for, at any failure.
func (s *Service) Run(ctx context.Context, cameras map[string]Camera, reloads <-chan map[string]Camera) error {
	if s.worker != nil {
		return errors.New("a worker has no cameras of its own")
	}
	jobs, err := s.jobs(ctx, cameras, reloads != nil)
	if err != nil || (len(jobs) == 0 && reloads == nil) {
		return err
	}
	var reloading sync.WaitGroup
	defer reloading.Wait()
	running, stop := context.WithCancel(ctx)
	defer stop()
	updates := make(chan []supervisor.Job)
	reloading.Go(func() { s.relayReloads(running, cameras, reloads, updates) })
	return s.supervisor.Run(ctx, jobs, updates)
}

// ReportReload shows on the page why a new config was refused, until it is called with nil.
func (s *Service) ReportReload(refusal error) { s.refusal.Report(refusal) }

func (s *Service) relayReloads(
	ctx context.Context, present map[string]Camera, reloads <-chan map[string]Camera, updates chan<- []supervisor.Job,
) {
	mayReload, stamp := reloads != nil, modelsStamp(present)
	for look := time.Tick(modelsPeriod); ; {
		cameras, open := present, true
		select {
		case cameras, open = <-reloads:
		case <-look:
			if modelsStamp(present) == stamp {
				continue
			}
		case <-ctx.Done():
			return
		}
		if !open {
			reloads = nil
			continue
		}
		stamp = modelsStamp(cameras)
		jobs, err := s.jobs(ctx, cameras, mayReload)
		if err != nil {
			s.ReportReload(err)
			stamp = modelsStamp(present)
			continue
		}
		present = cameras
		select {
		case updates <- jobs:
		case <-ctx.Done():
		}
	}
}

// modelsPeriod is how soon a running camera notices what `oddcam train` has written to its model's file.
const modelsPeriod = 5 * time.Second

// modelsStamp changes when any of the cameras' model files does.
func modelsStamp(cameras map[string]Camera) (stamp string) {
	for _, id := range slices.Sorted(maps.Keys(cameras)) {
		if info, err := os.Stat(cameras[id].Model); err == nil {
			stamp += fmt.Sprintln(id, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// jobs returns the jobs for a set of cameras, once the input of each has proved sound.
func (s *Service) jobs(
	ctx context.Context, cameras map[string]Camera, mayReload bool,
) (jobs []supervisor.Job, _ error) {
	for _, id := range slices.Sorted(maps.Keys(cameras)) {
		c := cameras[id]
		setup, err := c.checkedSetup(ctx, id, store.Folder(s.state))
		if err != nil {
			return nil, err
		}
		job := s.job(id, store.Folder(s.state), s.sender, func(context.Context) (camera.Setup, error) { return c.setup() })
		job.Definition = []any{c, setup.Starter.Sum} // a model may change under the same name
		if !c.Source.IsLive() && !c.Loop {
			job.IsFinal = func(err error) bool { return !mayReload || pipeline.IsDamage(err) }
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func (s *Service) job(
	id string, files store.Store, sender *outbox.Sender, load func(context.Context) (camera.Setup, error),
) supervisor.Job {
	return supervisor.Job{Options: camera.Options{
		ID: id, Store: files, Evidence: record.FullEvidence, NearMisses: s.archivist, Label: s.labeller.Label,
		NewReader: s.newReader, Encoder: s.encoder, Reporter: s.reporter,
		Load: func(ctx context.Context) (camera.Setup, error) {
			setup, err := load(ctx)
			setup.FilteredZones, setup.Network = s.crew.Load().filteredZones(id), s.settings.Network
			return setup, err
		},
		Sink: func(m alert.Message) error {
			sender.Send(m)
			s.archivist.see(m)
			return nil
		},
	}}
}

// Work watches this worker's share of its fleet's cameras, until ctx ends. Define reads
// what [Fleet.Add] was given for one. A camera that cannot run is kept and reported
// offline, since it would fare no better on another worker.
func (s *Service) Work(ctx context.Context, define func(definition []byte) (Camera, error)) error {
	if s.worker == nil {
		return errors.New("the service is not a worker")
	}
	s.worker.Run(ctx, func(ctx context.Context, a *fleet.Assignment) {
		defer s.reporter.Info("letting go", "camera", a.Camera)
		sender := s.broker.NewSender(a.Camera, a)
		defer sender.Close(a.Context())

		job := s.job(a.Camera, a, sender, func(ctx context.Context) (camera.Setup, error) {
			return assignedSetup(ctx, a, define)
		})
		job.Worker = s.settings.Worker.Name
		job.SavePeriod = fleetSavePeriod + rand.N(fleetSaveSpread)
		defer s.supervisor.Start(ctx, job).Stop()
		<-ctx.Done()
	})
	return nil
}

func assignedSetup(
	ctx context.Context, a *fleet.Assignment, define func([]byte) (Camera, error),
) (camera.Setup, error) {
	c, err := define(a.Definition)
	if err != nil {
		return camera.Setup{}, err
	}
	setup, err := c.setup()
	if err != nil {
		return setup, err
	}
	seed, err := a.Seed(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return setup, nil
	} else if err != nil {
		return setup, err
	}
	setup.Starter, err = camera.ReadStarter(bytes.NewReader(seed))
	return setup, err
}
