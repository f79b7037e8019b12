package bus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Retention bounds the evidence that is kept. The oldest goes first.
type Retention struct {
	Age time.Duration
	MiB int64
}

// DefaultRetention is what a zero [Retention] stands for.
func DefaultRetention() Retention { return Retention{7 * 24 * time.Hour, 256} }

// Validate reports why r would not keep even one event.
func (r Retention) Validate() error {
	if r.Age < time.Minute || r.MiB < 4 || r.MiB > 1<<20 {
		return errors.New("evidence must be kept for at least 1m, in 4 MiB to 1 TiB")
	}
	return nil
}

func (r Retention) bucket() jetstream.ObjectStoreConfig {
	r = cmp.Or(r, DefaultRetention())
	return jetstream.ObjectStoreConfig{Bucket: EvidenceBucket, Description: "oddcam snapshots and clips", TTL: r.Age, MaxBytes: r.MiB << 20}
}

// applyRetention gives the bucket the client's limits, whatever it had before.
func (c *Client) applyRetention(ctx context.Context) error {
	config := c.locker.retention.bucket()
	if store, err := c.js.ObjectStore(ctx, EvidenceBucket); err == nil {
		// Or the server would make room itself, and cut an object in two.
		if err := makeRoom(ctx, store, 0, config.MaxBytes); err != nil {
			return err
		}
	}
	_, err := c.js.CreateOrUpdateObjectStore(ctx, config)
	return err
}

// makeRoom deletes the oldest objects, since a full bucket would refuse the
// newest. It heeds the lower of the bucket's limit and the one given.
func makeRoom(ctx context.Context, store jetstream.ObjectStore, needed, limit int64) error {
	status, err := store.Status(ctx)
	if err != nil {
		return err
	}
	if own := status.(*jetstream.ObjectBucketStatus).StreamInfo().Config.MaxBytes; own > 0 {
		limit = min(limit, own)
	}
	// The slack is for headers and other writers. Listing is slow, so go well below.
	used := int64(status.Size()) + needed
	if used <= limit*9/10 {
		return nil
	}
	objects, err := store.List(ctx)
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
		return err
	}
	slices.SortFunc(objects, func(a, b *jetstream.ObjectInfo) int { return a.ModTime.Compare(b.ModTime) })
	for _, object := range objects {
		if used <= limit*8/10 {
			break
		}
		if err := store.Delete(ctx, object.Name); err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
			return err
		}
		used -= int64(object.Size)
	}
	return nil
}
