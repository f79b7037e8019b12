package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

const (
	// attemptTimeout bounds one transfer, and writeTimeout all the attempts at a write.
	attemptTimeout = 5 * time.Second
	writeTimeout   = 15 * time.Second
	// readAttempts is how often an object that is listed may fail to be read.
	readAttempts    = 6
	transfersAtOnce = 4
	// sweepPeriod is the longest time between a worker's sweeps of the state bucket.
	sweepPeriod = 6 * time.Hour
)

var errInDoubt = errors.New("the camera's lease is in doubt")

// files are the state bucket. A model is megabytes, so only a few transfers run at once.
type files struct {
	*connect.Bucket
	transfers *semaphore.Weighted
}

// transfer runs one attempt, once there is room for it.
func (f files) transfer(ctx context.Context, attempt func(context.Context) error) error {
	if err := f.transfers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.transfers.Release(1)
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	return attempt(ctx)
}

// keepSweeping reclaims the parts of saves that were cut off, until ctx ends.
func (f files) keepSweeping(ctx context.Context) {
	for async.Sleep(ctx, rand.N(sweepPeriod)) == nil {
		_, _ = f.Sweep(ctx, connect.AbandonedAfter) // a failure leaves them for the next sweep
	}
}

func seedName(camera string) string { return "seeds/" + camera + ".model" }

// Seed returns the file that the camera was added with, or an error that is [fs.ErrNotExist].
func (a *Assignment) Seed(ctx context.Context) ([]byte, error) {
	return a.Read(ctx, seedName(a.Camera))
}

// Read returns a file. It waits out an outage, which must not be taken for having learned nothing.
func (a *Assignment) Read(ctx context.Context, name string) (data []byte, failure error) {
	failures := 0
	read := func(ctx context.Context) error {
		_, err := a.state.Info(ctx, name)
		if errors.Is(err, jetstream.ErrObjectNotFound) {
			failure = fmt.Errorf("%s: %w", name, fs.ErrNotExist)
			return nil
		} else if err != nil {
			return err
		}
		data, err = a.state.GetBytes(ctx, name)
		if err == nil {
			return nil
		}
		failures++
		if failures < readAttempts {
			return err
		}
		failure = fmt.Errorf("%s is in the bucket, but cannot be read: %w", name, err)
		return nil
	}
	interrupted := async.Retry(ctx, period/2, func() error { return a.state.transfer(ctx, read) })
	return data, cmp.Or(interrupted, failure)
}

// Write replaces a file, while the assignment is held. A failure leaves the old file or the new.
func (a *Assignment) Write(ctx context.Context, name string, data []byte) error {
	meta := jetstream.ObjectMeta{Name: name}
	return a.change(ctx, func(ctx context.Context) error { return a.state.Write(ctx, meta, data) })
}

// Rename gives a file another name, while the assignment is held.
func (a *Assignment) Rename(ctx context.Context, name, to string) error {
	if _, err := a.state.Info(ctx, name); errors.Is(err, jetstream.ErrObjectNotFound) {
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return a.change(ctx, func(ctx context.Context) error {
		return a.state.UpdateMeta(ctx, name, jetstream.ObjectMeta{Name: to})
	})
}

// change retries an attempt under the fence, and returns how the last one went.
func (a *Assignment) change(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	defer context.AfterFunc(a.permit, cancel)()
	outcome := errInDoubt
	fenced := func(ctx context.Context) error {
		if !a.Held() {
			return errInDoubt
		}
		outcome = attempt(ctx)
		return outcome
	}
	_ = async.Retry(ctx, period/2, func() error { return a.state.transfer(ctx, fenced) })
	return outcome
}
