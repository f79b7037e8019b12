package spool

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
	"github.com/oddcam/oddcam/stream/internal/store"
)

const (
	// longestRepair is the longest pause between attempts to repair a broken store.
	longestRepair = 5 * time.Second
	// leastRoom is how many bytes the disk must take before the store is restarted.
	leastRoom = 1 << 20
)

// start starts the store from what is on disk.
func (s *Spool) start(ctx context.Context) error {
	s.mu.Lock()
	s.stream = nil
	s.mu.Unlock()
	if err := s.options.StartStore(); err != nil {
		return err
	}

	s.started = time.Now()

	js := s.options.Conn.JS
	config := jet.StreamConfig(jet.AnyCamera)
	config.MaxMsgs = s.options.Capacity
	config.Subjects = append(config.Subjects, latePrefix+">")
	config.SubjectTransform = &jetstream.SubjectTransformConfig{Source: latePrefix + ">", Destination: ">"}
	stream, err := js.CreateOrUpdateStream(ctx, config)
	if err != nil {
		// On a full disk the stream cannot be updated, but its backlog can still be sent.
		if existing, missing := js.Stream(ctx, config.Name); missing == nil {
			return errors.Join(s.reconcile(ctx, existing), err)
		}
		return err
	}
	if err := s.reconcile(ctx, stream); err != nil {
		return err
	}
	s.evidence = evidence.NewWriter(js, evidence.Bucket, s.options.Retention, 1)
	s.noEvidence.Report(s.evidence.ApplyRetention(ctx))
	return nil
}

// setBroken records how a write went. The store only falls silent, so the disk is asked why.
func (s *Spool) setBroken(err error) {
	if err != nil {
		err = cmp.Or(s.checkRoom(), err)
		select {
		case s.breakages <- struct{}{}:
		default:
		}
	}
	s.broken = err
	s.failure.Report(err)
}

func (s *Spool) keepRepairing(ctx context.Context) {
	for {
		select {
		case <-s.breakages:
			_ = async.Retry(ctx, longestRepair, func() error { return s.repair(ctx) })
		case <-ctx.Done():
			return
		}
	}
}

// repair restarts a broken store once the disk has room, and stores what bypassed it.
func (s *Spool) repair(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.broken == nil {
		return nil
	}
	err := s.checkRoom()
	if err == nil {
		err = s.start(ctx)
	}
	if err == nil {
		err = s.storeLate(ctx)
	}
	s.broken = err
	s.failure.Report(err)
	return err
}

// checkRoom returns why the disk takes no more, or nil.
func (s *Spool) checkRoom() error {
	path := filepath.Join(s.options.Dir, ".room")
	defer os.Remove(path)
	err := os.MkdirAll(s.options.Dir, 0o750)
	if err == nil {
		err = os.WriteFile(path, make([]byte, leastRoom), 0o600)
	}
	return store.ErrorAt(s.options.Dir, err)
}

// Suspect is told how another write to the same store went. Silence has the store repaired, since
// a stream that has met a write error says nothing more until then.
func (s *Spool) Suspect(err error) {
	if !errors.Is(err, context.DeadlineExceeded) {
		return
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if time.Since(s.started) > 3*natsconn.RequestTimeout { // or else it met the last repair
		s.setBroken(err)
	}
}

// keepExpiring removes old evidence. The server would go by the wall clock, and lose it all if that jumped.
func (s *Spool) keepExpiring(ctx context.Context) {
	expiry := evidence.NewExpiry(s.options.Retention)
	for ; ctx.Err() == nil; _ = async.Sleep(ctx, expiry.Period()) {
		cutoff := expiry.Cutoff(time.Now())
		s.writing.Lock()
		if s.broken == nil {
			if err := s.evidence.Expire(ctx, cutoff); err != nil && ctx.Err() == nil {
				s.options.Reporter.Warn("old evidence cannot be removed", "error", err)
			}
		}
		s.writing.Unlock()
	}
}
