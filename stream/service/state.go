package service

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/oddcam/oddcam/stream/internal/store"
)

// lockFile is in every state folder.
const lockFile = "lock"

// openState takes the state folder, which the process then has to itself. With none, it makes
// a temporary one, so that an outage or a reload still loses nothing.
func (s *Service) openState() (err error) {
	s.state = s.settings.State
	if s.state == "" {
		s.state, err = s.TempDir()
		return err
	}
	if err := os.MkdirAll(s.state, 0o700); err != nil {
		return err
	}
	if err := checkRestored(s.state); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.state, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%s: another oddcam is using this state folder: give this one another --camera or --state", s.state)
	}
	s.closers = append(s.closers, func() { _ = lock.Unlock() })
	s.reporter.Info("keeping what is learned, the alerts and their evidence", "state", s.state)
	return nil
}

// TempDir makes a folder that goes when the service closes or, if the process is killed, when
// the next one opens. Call it before the cameras start.
func (s *Service) TempDir() (string, error) {
	folder, err := store.NewScratch()
	if err != nil {
		return "", err
	}
	s.closers = append(s.closers, folder.Remove)
	return folder.Path, nil
}
