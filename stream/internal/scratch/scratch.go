// Package scratch makes temporary folders, and clears away those that a killed process left.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const pattern = "oddcam-scratch-*"

// A Folder is locked while it is in use. The kernel lets go of the lock however the process ends.
type Folder struct {
	Path string
	lock *os.File
}

// New makes a folder that only this user can open.
func New() (*Folder, error) {
	for {
		path, err := os.MkdirTemp("", pattern)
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

func lock(path string) (*Folder, error) {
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
	return &Folder{path, dir}, nil
}

// Remove deletes the folder and all that is in it.
func (f *Folder) Remove() {
	_ = os.RemoveAll(f.Path) // the next sweep tries again
	_ = f.lock.Close()
}

// Sweep removes the folders that no process is using.
func Sweep() {
	names, _ := fs.Glob(os.DirFS(os.TempDir()), pattern)
	for _, name := range names {
		if f, err := lock(filepath.Join(os.TempDir(), name)); err == nil {
			f.Remove()
		}
	}
}
