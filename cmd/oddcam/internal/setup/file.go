package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const fileName, version = "setup.json", 1

// stored is the file's content. Notifiers are by the names that they show.
type stored struct {
	Version   int                 `json:"version"`
	Cameras   map[string]camera   `json:"cameras"`
	Notifiers map[string]notifier `json:"notifiers"`
}

func load(state string) (stored, error) {
	s := stored{version, map[string]camera{}, map[string]notifier{}}
	path := filepath.Join(state, fileName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || state == "" {
		return s, nil
	} else if err != nil {
		return s, err
	}
	s.Version = 0
	if json.Unmarshal(text, &s) != nil || s.Version != version || s.Cameras == nil || s.Notifiers == nil {
		return s, fmt.Errorf("%s is damaged, or of a newer oddcam: restore it, or move it away and set up "+
			"the page's cameras and notifiers again", path)
	}
	return s, nil
}

func (s stored) save(state string) error {
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(state, fileName), text, 0o600, renameio.WithTempDir(state))
}

func (s stored) clone() stored {
	return stored{s.Version, maps.Clone(s.Cameras), maps.Clone(s.Notifiers)}
}

// forget drops what an earlier command line gave.
func (s stored) forget() {
	maps.DeleteFunc(s.Cameras, func(_ string, c camera) bool { return c.Remembered })
	maps.DeleteFunc(s.Notifiers, func(_ string, n notifier) bool { return n.Remembered })
}
