package outbox

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/store"
)

const (
	// longestRepair is the longest pause between attempts to repair a broken store.
	longestRepair = 4 * time.Second
	// leastRoom is how many bytes the disk must take before the store is restarted.
	leastRoom = 1 << 20
)

// start starts the store from what is on disk.
func (s *disk) start(ctx context.Context) error {
	s.mu.Lock()
	s.stream = nil
	s.mu.Unlock()
	if err := s.inventory.open(ctx, s.server.RestartJetStream); err != nil {
		return err
	}

	js := s.conn.JS
	config := connect.StreamConfig(connect.AnyCamera)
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
	s.noEvidence.Report(s.evidence.Own(ctx))
	return nil
}

// setBroken records how a write went. The store only falls silent, so the disk is asked why.
func (s *disk) setBroken(err error) {
	if err != nil {
		err = cmp.Or(s.checkRoom(), err)
		wake(s.server.failed)
	}
	s.broken = err
	s.failure.Report(err)
}

func (s *disk) keepRepairing(ctx context.Context) {
	for {
		select {
		case <-s.server.failed:
			_ = async.Retry(ctx, longestRepair, func() error { return s.repair(ctx) })
		case <-ctx.Done():
			return
		}
	}
}

// repair restarts a broken store once the disk has room, and stores what bypassed it.
func (s *disk) repair(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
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
func (s *disk) checkRoom() error {
	path := filepath.Join(s.options.dir(), ".room")
	defer os.Remove(path)
	err := os.MkdirAll(s.options.dir(), 0o750)
	if err == nil {
		err = os.WriteFile(path, make([]byte, leastRoom), 0o600)
	}
	return store.ErrorAt(s.options.dir(), err)
}
