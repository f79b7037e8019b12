package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const scratchPattern = "oddcam-scratch-*"

// A Scratch is a temporary folder, which is locked while it is in use. The kernel lets go of the lock however the
// process ends.
type Scratch struct {
	Path string
	lock *os.File
}

// NewScratch makes a folder that only this user can open.
func NewScratch() (*Scratch, error) {
	for {
		path, err := os.MkdirTemp("", scratchPattern)
		if err != nil {
			return nil, err
		}
		// Another process's sweep may get to the folder before it is locked.
		f, err := lock(path)
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
	}
}

func lock(path string) (*Scratch, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		_ = dir.Close()
		return nil, err
	}
	return &Scratch{path, dir}, nil
}

// Remove deletes the folder and all that is in it.
func (f *Scratch) Remove() {
	_ = os.RemoveAll(f.Path) // the next sweep tries again
	_ = f.lock.Close()
}

// Sweep removes the folders that no process is using.
func Sweep() {
	names, _ := fs.Glob(os.DirFS(os.TempDir()), scratchPattern)
	for _, name := range names {
		if f, err := lock(filepath.Join(os.TempDir(), name)); err == nil {
			f.Remove()
		}
	}
}
