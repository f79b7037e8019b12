package service

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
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
		return &stateFolder{dir: dir, temporary: true}, makeFolders(dir)
	}
	if err := makeFolders(dir); err != nil {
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

func makeFolders(dir string) error {
	return cmp.Or(os.MkdirAll(filepath.Join(dir, "models"), 0o750), os.MkdirAll(filepath.Join(dir, "controls"), 0o750))
}

func (f *stateFolder) controls() string { return filepath.Join(f.dir, "controls") }

func (f *stateFolder) outbox() string { return filepath.Join(f.dir, "outbox") }

// checkpoint returns a camera's model file. A temporary folder has them too, so
// that a reload loses nothing.
func (f *stateFolder) checkpoint(camera string) string {
	return filepath.Join(f.dir, "models", camera+".model")
}

func (f *stateFolder) close() {
	if f.temporary {
		_ = os.RemoveAll(f.dir)
	} else {
		_ = f.lock.Unlock()
	}
}
