// Package secrets keeps the random values that oddcam makes up for itself, so that its user
// need invent none: the key of links, ntfy topics, and its name on an MQTT broker. It also
// signs those links, each of which is to one event, expires and grants nothing else.
package secrets

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/oddcam/oddcam/stream/internal/store"
)

const (
	fileName = "secrets.json"
	version  = 1
)

type stored struct {
	Version int               `json:"version"`
	Values  map[string]string `json:"values"`
}

// A Keeper is safe for concurrent use, and processes may share its folder.
type Keeper struct {
	dir string
	log *slog.Logger

	mu     sync.Mutex
	values map[string]string
}

// Open reads the values in a folder. With no folder, they last as long as the keeper.
func Open(dir string, log *slog.Logger) (*Keeper, error) {
	k := &Keeper{dir: dir, log: log, values: map[string]string{}}
	if dir == "" {
		return k, nil
	}
	return k, k.read()
}

// Path returns that of the file, or "".
func (k *Keeper) Path() string {
	if k.dir == "" {
		return ""
	}
	return filepath.Join(k.dir, fileName)
}

func (k *Keeper) read() error {
	text, err := os.ReadFile(k.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var s stored
	if json.Unmarshal(text, &s) != nil || s.Version != version {
		return fmt.Errorf("%s is damaged, or of a newer oddcam: restore it, or move it away to have "+
			"new links and topics made", k.Path())
	}
	maps.Copy(k.values, s.Values)
	return nil
}

// Has reports whether a value has been made.
func (k *Keeper) Has(name string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.values[name] != ""
}

// Get returns the value with a name, and makes it up the first time: 26 capitals and digits.
func (k *Keeper) Get(name string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.settle(name, rand.Text())
	return k.values[name]
}

// Inherit gives a name that has no value that of another, if there is one.
func (k *Keeper) Inherit(name, from string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.settle(name, k.values[from])
}

func (k *Keeper) settle(name, value string) {
	if k.values[name] != "" || value == "" {
		return
	}
	k.values[name] = value
	if err := k.save(); err != nil { // a full disk must not stop the cameras
		k.log.Warn("a new secret lasts only until a restart", "name", name, "error", err)
	}
}

// save gives way to whatever another process has stored meanwhile.
func (k *Keeper) save() error {
	if k.dir == "" {
		return nil
	}
	if err := os.MkdirAll(k.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(k.Path() + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if err := k.read(); err != nil {
		return err
	}
	text, err := json.MarshalIndent(stored{version, k.values}, "", "  ")
	if err != nil {
		return err
	}
	return store.Folder(k.dir).Write(context.Background(), fileName, text)
}
