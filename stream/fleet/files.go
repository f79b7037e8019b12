package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/oddcam/oddcam/stream/internal/wait"
)

// A file has fileTimeout for each attempt, and a write writePatience for all.
const fileTimeout, writePatience = 5 * time.Second, 15 * time.Second

var errInDoubt = errors.New("the camera's lease is in doubt")

// files are the state bucket. A model is megabytes, so transfers take turns.
type files struct {
	jetstream.ObjectStore
	turns *semaphore.Weighted
}

const transfersAtOnce = 4

// turn returns the context for one transfer, and how to end it.
func (f files) turn(ctx context.Context) (context.Context, func()) {
	if f.turns.Acquire(ctx, 1) != nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, fileTimeout)
	return ctx, func() {
		cancel()
		f.turns.Release(1)
	}
}

func seedName(camera string) string { return "seeds/" + camera + ".model" }

// Seed returns what the camera was added with, or an error that is [fs.ErrNotExist].
func (t *Tenure) Seed(ctx context.Context) ([]byte, error) { return t.Read(ctx, seedName(t.Camera)) }

// Read waits out an outage, which must not be taken for having learned nothing.
func (t *Tenure) Read(ctx context.Context, name string) (data []byte, err error) {
	strikes := 0
	interrupted := wait.Until(ctx, period/4, func() error {
		ctx, done := t.state.turn(ctx)
		defer done()
		if _, err = t.info(ctx, name); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		// A writer that was cut off can leave an object that lacks a part.
		if data, err = t.state.GetBytes(ctx, name); err != nil {
			if strikes++; strikes == 6 {
				err = fmt.Errorf("%s is in the bucket, but cannot be read: %w", name, err)
				return nil
			}
		}
		return err
	})
	return data, cmp.Or(interrupted, err)
}

func (t *Tenure) info(ctx context.Context, name string) (*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	info, err := t.state.GetInfo(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		err = fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return info, err
}

// Write replaces a file, while the tenure is held.
func (t *Tenure) Write(ctx context.Context, name string, data []byte) error {
	return t.change(ctx, func(ctx context.Context) error {
		_, err := t.state.PutBytes(ctx, name, data)
		return err
	})
}

// Rename gives a file another name, while the tenure is held.
func (t *Tenure) Rename(ctx context.Context, name, to string) error {
	return t.change(ctx, func(ctx context.Context) error { return t.state.UpdateMeta(ctx, name, jetstream.ObjectMeta{Name: to}) })
}

func (t *Tenure) change(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, writePatience)
	defer cancel()
	defer context.AfterFunc(t.permit, cancel)()
	err := errInDoubt
	_ = wait.Until(ctx, period/4, func() error {
		ctx, done := t.state.turn(ctx)
		defer done()
		if !t.Held() {
			return errInDoubt
		}
		err = try(ctx)
		return err
	})
	return err
}

func (f *Fleet) deleteFile(ctx context.Context, name string) error {
	if err := f.state.Delete(ctx, name); !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	return nil
}
