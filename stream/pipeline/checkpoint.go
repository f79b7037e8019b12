package pipeline

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/store"
)

// defaultSavePeriod leaves time for a slow save, so that a crash loses less than
// five minutes of learning.
const defaultSavePeriod = 4 * time.Minute

// A checkpoint keeps a camera's model in a store, if there is one. Its failures
// are logged, and stop nothing.
type checkpoint struct {
	store  store.Store
	name   string
	period time.Duration
	log    *slog.Logger

	saved time.Time
	// learning says that the detector was in its warm-up when last seen.
	learning bool
	failed   atomic.Bool
	saving   chan struct{} // closed when the latest save is over
}

// load returns the stored model, or nil.
func (c *checkpoint) load(ctx context.Context) (model *detect.Model) {
	if c.store == nil {
		return nil
	}
	data, err := c.store.Read(ctx, c.name)
	if err == nil {
		model, err = detect.ReadModel(bytes.NewReader(data))
	}
	switch {
	case err == nil:
		c.saved = time.Now()
	case errors.Is(err, fs.ErrNotExist):
	case ctx.Err() != nil:
		c.store = nil // what was not read must not be replaced
	default:
		c.setAside(ctx, err)
	}
	return model
}

// setAside moves a file that cannot be used out of the way of the next save.
func (c *checkpoint) setAside(ctx context.Context, cause error) {
	aside := c.name + ".set-aside-" + time.Now().UTC().Format("20060102T150405Z")
	if err := c.store.Rename(ctx, c.name, aside); err != nil {
		c.log.Error("checkpoint unusable, and no more will be written", "cause", cause, "error", err)
		c.store = nil
		return
	}
	c.saved = time.Time{}
	c.log.Warn("checkpoint set aside", "cause", cause, "file", aside)
}

// keep saves in the background: periodically, and as soon as a warm-up is over.
func (c *checkpoint) keep(d *detect.Detector, state detect.State, now time.Time) {
	switch {
	case state == detect.Learning && !c.learning:
		c.learning, c.saved = true, now
	case state == detect.Watching && c.learning:
		c.learning, c.saved = false, time.Time{}
	}
	period := c.period
	if c.failed.Load() {
		period /= 5
	}
	if c.store == nil || (state != detect.Watching && state != detect.Learning) || now.Sub(c.saved) < period {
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
	if c.store != nil && d != nil {
		c.save(d.Model())
	}
}

func (c *checkpoint) save(model *detect.Model) {
	var file bytes.Buffer
	_, err := model.WriteTo(&file)
	if err == nil {
		err = c.store.Write(context.Background(), c.name, file.Bytes())
	}
	c.failed.Store(err != nil)
	if err != nil {
		c.log.Error("checkpoint not saved", "error", err)
	}
}
