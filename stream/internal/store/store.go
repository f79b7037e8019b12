// Package store keeps what a camera has learned and what it has been told, so
// that both outlast its process. It also has temporary folders, and the wording of errors about files.
package store

import (
	"context"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A Store holds files under names such as "models/gate.model". Each name has one
// writer at a time.
type Store interface {
	// Read and Rename return an error that is [io/fs.ErrNotExist] if there is no such file.
	Read(ctx context.Context, name string) ([]byte, error)
	Write(ctx context.Context, name string, data []byte) error
	Rename(ctx context.Context, name, to string) error
}

// A Folder is the [Store] at a path. Its writes are atomic.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Read implements [Store].
func (f Folder) Read(_ context.Context, name string) ([]byte, error) {
	return os.ReadFile(f.path(name))
}

// Write implements [Store].
func (f Folder) Write(_ context.Context, name string, data []byte) error {
	dir, base := filepath.Split(f.path(name))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// A crash in mid-write leaves a temporary file of this pattern.
	leftovers, _ := filepath.Glob(filepath.Join(dir, "."+base+"[0-9]*"))
	for _, path := range leftovers {
		_ = os.Remove(path)
	}
	return ErrorAt(f.path(name), renameio.WriteFile(f.path(name), data, 0o600, renameio.WithTempDir(dir)))
}

// Rename implements [Store].
func (f Folder) Rename(_ context.Context, name, to string) error {
	return os.Rename(f.path(name), f.path(to))
}
