package pipeline

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

const checkpointPeriod = 5 * time.Minute

// A checkpoint keeps a camera's model in a file. Its failures are logged, and
// stop nothing.
type checkpoint struct {
	path string
	log  *slog.Logger

	saved  time.Time
	saving chan struct{} // closed when the latest save is over
}

// load returns the stored model, or nil.
func (c *checkpoint) load() *detect.Model {
	if c.path == "" {
		return nil
	}
	// A crash in mid-save leaves a temporary file of this pattern.
	leftovers, _ := filepath.Glob(filepath.Join(filepath.Dir(c.path), "."+filepath.Base(c.path)+"[0-9]*"))
	for _, path := range leftovers {
		_ = os.Remove(path)
	}
	model, err := LoadModel(c.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.setAside(err)
	}
	return model
}

// setAside moves a file that cannot be used out of the way of the next save.
func (c *checkpoint) setAside(cause error) {
	aside := c.path + ".set-aside-" + time.Now().UTC().Format("20060102T150405Z")
	if err := os.Rename(c.path, aside); err != nil {
		c.log.Error("checkpoint unusable, and no more will be written", "cause", cause, "error", err)
		c.path = ""
		return
	}
	c.log.Warn("checkpoint set aside", "cause", cause, "file", aside)
}

// keep saves in the background: once the warm-up is over, and then periodically.
func (c *checkpoint) keep(d *detect.Detector, watching bool, now time.Time) {
	if c.path == "" || !watching || now.Sub(c.saved) < checkpointPeriod {
		return
	}
	if c.saving != nil {
		select {
		case <-c.saving:
		default:
			return
		}
	}
	model, done := d.Model(), make(chan struct{})
	c.saved, c.saving = now, done
	go func() {
		defer close(done)
		c.save(model)
	}()
}

// finish saves for the last time.
func (c *checkpoint) finish(d *detect.Detector) {
	if c.saving != nil {
		<-c.saving
	}
	if c.path != "" && d != nil {
		c.save(d.Model())
	}
}

func (c *checkpoint) save(model *detect.Model) {
	if err := SaveModel(c.path, model); err != nil {
		c.log.Error("checkpoint not saved", "error", err)
	}
}
