package camera

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// defaultSavePeriod leaves time for a slow save, so that a crash loses less than five
// minutes of learning.
const defaultSavePeriod = 4 * time.Minute

// A checkpoint keeps a camera's model in a store. A failed save is reported, and stops nothing.
type checkpoint struct {
	store.File
	// origin says which starter the model grew from. NextOrigin, if not nil, is due at the next save.
	origin     store.File
	nextOrigin *origin

	reporter fault.Reporter
	period   time.Duration
	unsaved  *fault.Tracker

	savedAt time.Time
	// savedFrames is how many the camera had taken by then.
	savedFrames int64
	// learning says that the detector was in its warm-up when last seen.
	learning     bool
	busy, failed atomic.Bool
	saving       sync.WaitGroup
}

func newCheckpoint(camera string, in store.Store, period time.Duration, reporter fault.Reporter) *checkpoint {
	return &checkpoint{
		File:     store.NewFile(in, modelName(camera), "checkpoint", reporter),
		origin:   store.NewFile(in, "models/"+camera+".origin.json", "the note of the first model", reporter),
		reporter: reporter, period: cmp.Or(period, defaultSavePeriod),
		unsaved: reporter.Track(fault.Kind{Began: "checkpoint not saved", Ended: "checkpoint saved again"}),
	}
}

func modelName(camera string) string { return "models/" + camera + ".model" }

// load returns the stored model, if there is one to go on from.
func (c *checkpoint) load(ctx context.Context) (saved Starter, _ error) {
	c.savedAt = time.Time{}
	err := c.Read(ctx, func(data []byte) (err error) {
		saved, err = ReadStarter(bytes.NewReader(data))
		if errors.Is(err, detect.ErrModelDamaged) || errors.Is(err, detect.ErrNotModel) {
			return fmt.Errorf("%w: %w", store.ErrDamaged, err)
		}
		return err
	})
	return saved, err
}

// keep saves in the background: periodically, and as soon as a warm-up is over. Between
// a slow camera's frames, which it is given the count of, there is nothing new to save.
func (c *checkpoint) keep(d *detect.Detector, state detect.State, frames int64, now time.Time) {
	switch {
	case state == detect.Learning && !c.learning:
		c.learning, c.savedAt = true, now
	case state == detect.Watching && c.learning:
		c.learning, c.savedAt = false, time.Time{}
	}
	period := c.period
	if c.failed.Load() {
		period /= 5
	}
	healthy := state == detect.Watching || state == detect.Learning
	isSaved := frames == c.savedFrames && !c.failed.Load()
	if !healthy || isSaved || now.Sub(c.savedAt) < period || c.busy.Swap(true) {
		return
	}
	c.savedAt, c.savedFrames = now, frames
	model := d.Model()
	c.saving.Go(func() {
		defer c.busy.Store(false)
		c.save(model)
	})
}

// finish waits for any save, and then saves a model unless it is nil.
func (c *checkpoint) finish(model *detect.Model) {
	c.saving.Wait()
	if model != nil {
		c.save(model)
	}
}

func (c *checkpoint) save(model *detect.Model) {
	var data bytes.Buffer
	_, err := model.WriteTo(&data)
	if err == nil && c.nextOrigin != nil {
		err = c.beginLineage(context.Background())
	}
	if err == nil {
		err = c.Write(context.Background(), data.Bytes())
	}
	c.failed.Store(err != nil)
	c.unsaved.Report(err)
}

func (c *checkpoint) forgetFaults() {
	c.unsaved.Forget()
	c.SetAside.Forget()
	c.origin.SetAside.Forget()
}
