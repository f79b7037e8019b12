package service

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/oddcam/oddcam/stream/store"
)

// A stateFolder holds what outlasts the process, which has it to itself.
type stateFolder struct {
	dir       string
	temporary bool
	lock      *flock.Flock
}

// openStateFolder makes a temporary one if dir is empty.
func openStateFolder(dir string) (*stateFolder, error) {
	if dir == "" {
		dir, err := os.MkdirTemp("", "oddcam-")
		if err != nil {
			return nil, err
		}
		return &stateFolder{dir: dir, temporary: true}, nil
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s: another oddcam is using this state folder", dir)
	}
	return &stateFolder{dir: dir, lock: lock}, nil
}

func (f *stateFolder) outbox() string { return filepath.Join(f.dir, "outbox") }

// store has the cameras' files. A temporary folder has them too, so that a reload
// loses nothing.
func (f *stateFolder) store() store.Store { return store.Folder(f.dir) }

func (f *stateFolder) close() {
	if f.temporary {
		_ = os.RemoveAll(f.dir)
	} else {
		_ = f.lock.Unlock()
	}
}
