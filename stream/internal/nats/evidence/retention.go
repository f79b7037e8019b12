package evidence

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// ErrTooLarge means that one object would push out most of the others.
var ErrTooLarge = errors.New("it would fill more than half of the room for evidence")

// Retention bounds the evidence that is kept. The oldest goes first.
type Retention struct {
	Age time.Duration
	MiB int64
}

// DefaultRetention is what a zero [Retention] stands for.
func DefaultRetention() Retention { return Retention{7 * 24 * time.Hour, 2048} }

// Validate reports why r would not keep even one event.
func (r Retention) Validate() error {
	if r.Age < time.Minute || r.MiB < 4 || r.MiB > 1<<20 {
		return errors.New("evidence must be kept for at least 1m, in 4 MiB to 1 TiB")
	}
	return nil
}

// Bytes returns the room that a retention allows.
func Bytes(r Retention) int64 { return r.config().MaxBytes }

func (r Retention) config() jetstream.ObjectStoreConfig {
	r = cmp.Or(r, DefaultRetention())
	return jetstream.ObjectStoreConfig{Description: "oddcam snapshots and clips", TTL: r.Age, MaxBytes: r.MiB << 20}
}

// ApplyRetention gives the bucket the writer's room, whatever it had before. Its age is left to [Writer.Expire].
func (w *Writer) ApplyRetention(ctx context.Context) error {
	w.config.TTL = 0
	if err := w.Open(ctx); err != nil {
		return err
	}
	if _, err := w.bucket.Sweep(ctx, 0); err != nil {
		return err
	}
	// Left to itself, the server would make room by cutting an object in two.
	if err := w.makeRoom(ctx, 0); err != nil {
		return err
	}
	_, err := w.js.UpdateObjectStore(ctx, w.config)
	return err
}

// makeRoom deletes the oldest objects, since a full bucket would refuse the newest. It
// heeds the lower of the bucket's limit and the writer's.
func (w *Writer) makeRoom(ctx context.Context, needed int64) error {
	used, limit, err := w.bucket.Usage(ctx)
	if err != nil {
		return err
	}
	if limit <= 0 || limit > w.room {
		limit = w.room
	}
	// The last tenth is for headers and other writers. A clean-up frees another tenth, so that
	// one is seldom needed.
	full, roomy := limit*9/10, limit*8/10
	switch {
	case w.keeps && used+needed > full:
		return ErrKeptFull
	case !w.keeps && needed > limit/2:
		return ErrTooLarge
	case used+needed <= full:
		return nil
	}

	return w.bucket.Shrink(ctx, roomy-needed)
}
