package service

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/nats/fleet"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/proof"
	"github.com/oddcam/oddcam/stream/internal/steer"
)

// A camera of another process that has left no proof for forgottenAfter is taken to have been removed.
const forgottenAfter = 7 * 24 * time.Hour

// background runs some work until the service closes.
func (s *Service) background(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	s.closers = append(s.closers, working.Wait, cancel)
}

// keepProving stores proof that the cameras run, and says for how long none did.
func (s *Service) keepProving(ctx context.Context) {
	prover := proof.Prover{Running: s.lives, Now: s.now}
	if s.worker != nil {
		prover.Worker = s.settings.Worker.Name
	} else if proofs, err := s.broker.Proofs(ctx); err == nil && len(proofs.Latest()) > 0 {
		last := slices.MaxFunc(proofs.Latest(), func(a, b proof.Span) int { return a.Until.Compare(b.Until) })
		s.reporter.Info("no camera has been watched since the last stop",
			"since", last.Until, "away", s.now().Sub(last.Until).Round(time.Second).String())
	}
	s.background(func(ctx context.Context) { s.broker.Prove(ctx, prover) })
}

// ownLives returns this process's cameras that are alive.
func (s *Service) ownLives() map[string]proof.Life {
	lives := map[string]proof.Life{}
	for _, c := range s.supervisor.Cameras() {
		if status := c.Status(); c.IsAlive() {
			lives[status.Camera] = proof.Life{
				Missed: c.Monitor().Read().Missed, Zones: zoneNames(status), Unlabelled: s.whyUnlabelled(status.Camera),
				Judged: status.IsJudged(), TimeZone: status.TimeZone, Width: status.Width,
				Normal: len(status.Normal), Always: len(status.Always), Learning: status.Learning,
			}
		}
	}
	return lives
}

// zoneNames returns nil for a camera that has yet to read its controls.
func zoneNames(status camera.Status) []string {
	if status.Revision == "" {
		return nil
	}
	names := []string{}
	for _, zone := range status.Zones {
		names = append(names, zone.Name)
	}
	return names
}

func (s *Service) whyUnlabelled(camera string) string {
	switch {
	case s.settings.Network.Name() != "":
		return ""
	case s.worker != nil:
		return "its worker has no network, and does not hear Frigate"
	}
	return s.labeller.Lapse(camera)
}

// allAreJudged reports whether this process judges a camera, and every other that is not paused.
func (s *Service) allAreJudged(context.Context) bool {
	var judged int
	for _, c := range s.supervisor.Cameras() {
		if status := c.Status(); status.IsJudged() && !status.Unsteady && c.IsAlive() {
			judged++
		} else if !status.Paused {
			return false
		}
	}
	return judged > 0
}

// anyIsJudged reports whether another process has lately proved that it judges a camera.
func (s *Service) anyIsJudged(ctx context.Context) bool {
	proofs, _ := s.broker.Proofs(ctx) // what has not been read goes stale
	return slices.ContainsFunc(proofs.Latest(), func(span proof.Span) bool {
		return span.Judged && time.Since(span.Until).Abs() < 3*proof.Period
	})
}

// remoteCameras returns the controls of a fleet's cameras and of a hub's sites', whose list it follows until ctx ends.
func remoteCameras(ctx context.Context, b *outbox.Broker) (steer.Cameras, error) {
	conn := b.Conns()[0]
	var roster atomic.Pointer[map[string]string]
	f, err := fleet.Open(ctx, conn)
	if err != nil {
		return nil, err
	}
	refresh := func() error {
		cameras, err := f.Cameras(ctx)
		proofs, unproven := b.Proofs(ctx)
		err = errors.Join(err, unproven)
		workers := map[string]string{}
		for _, span := range proofs.Latest() {
			if span.Worker == "" && time.Since(span.Until) < forgottenAfter {
				workers[span.Camera] = steer.Standalone
			}
		}
		for _, c := range cameras {
			workers[c.ID] = c.Worker
		}
		if err == nil { // an outage removes no camera
			roster.Store(&workers)
		}
		return err
	}
	if err := refresh(); err != nil {
		return nil, err
	}
	go func() {
		defer f.Close()
		for async.Sleep(ctx, 2*time.Second) == nil {
			_ = refresh()
		}
	}()
	return steer.NewRemote(conn, func() map[string]string { return *roster.Load() }), nil
}
