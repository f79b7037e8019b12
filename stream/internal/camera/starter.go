package camera

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/store"
)

const originVersion = 1

// A Starter is the model that a camera is told to start from. The zero value is none.
type Starter struct {
	Model *detect.Model
	// Sum is the SHA-256 of its file, by which a new one is known.
	Sum string
	// Missing, if not nil, says that the file is not there. A camera that has started does without it.
	Missing error
}

// ReadStarter reads a model's file.
func ReadStarter(r io.Reader) (Starter, error) {
	sum := sha256.New()
	model, err := detect.ReadModel(io.TeeReader(r, sum))
	return Starter{Model: model, Sum: fmt.Sprintf("%x", sum.Sum(nil))}, err
}

// Check returns why a camera with some files, which may be nil, cannot start.
func (s Starter) Check(ctx context.Context, camera string, files store.Store) error {
	if s.Missing == nil || files == nil {
		return s.Missing
	}
	if _, err := files.Read(ctx, modelName(camera)); errors.Is(err, fs.ErrNotExist) {
		return s.Missing
	}
	return nil
}

// An origin is the stored note of which starter a checkpoint grew from.
type origin struct {
	Version int `json:"version"`
	// Sum is empty if the camera started from nothing.
	Sum string `json:"sha256"`
}

// choose returns the model to go on from, if any, and whether that is the saved one. A new
// starter changes no file until the first save, so one that does not fit the camera costs nothing.
func (c *checkpoint) choose(ctx context.Context, starter Starter) (_ *detect.Model, restored bool, _ error) {
	c.nextOrigin = nil
	saved, err := c.load(ctx)
	if err != nil {
		return nil, false, err
	}
	var grewFrom origin
	err = c.origin.Read(ctx, func(text []byte) error { return store.DecodeJSON(text, originVersion, &grewFrom) })
	if err != nil {
		return nil, false, err
	}
	known := grewFrom.Version != 0
	isNew := known && starter.Sum != "" && starter.Sum != grewFrom.Sum && starter.Sum != saved.Sum
	switch {
	case saved.Model == nil || isNew:
		c.nextOrigin = &origin{originVersion, starter.Sum}
		return starter.Model, false, starter.Missing
	case starter.Missing != nil:
		c.reporter.Warn("the model to start from is missing, so the camera goes on from its own", "error", starter.Missing)
	case !known:
		// What has been learned is worth more than a starter that may well be the same.
		if starter.Model != nil {
			c.reporter.Warn("the camera goes on from its own model, which does not say where it started",
				"delete_to_start_afresh", c.Name)
		}
		c.unsaved.Report(c.origin.WriteJSON(ctx, origin{originVersion, starter.Sum}))
	}
	c.savedAt = time.Now()
	return saved.Model, true, nil
}

// beginLineage comes before the first save of a model that did not grow from the stored one,
// and keeps that. After a crash at any step, the starter takes over again.
func (c *checkpoint) beginLineage(ctx context.Context) error {
	former := c.AsideName("replaced")
	if err := c.Store.Rename(ctx, c.Name, former); err == nil {
		c.reporter.Info("a new model has taken over", "former", former)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := c.origin.WriteJSON(ctx, c.nextOrigin); err != nil {
		return err
	}
	c.nextOrigin = nil
	return nil
}
