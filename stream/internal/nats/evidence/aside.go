package evidence

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/nats/jet"
)

// These buckets each have room of their own, so that none can push out an alert's evidence. No site's
// bucket has a hyphen at that place.
const (
	// KeptBucket has copies of the evidence of kept events. Nothing leaves it by itself.
	KeptBucket = Bucket + "-KEPT"
	// NearMissBucket has the evidence of near misses.
	NearMissBucket = Bucket + "-NEAR"
	// ExampleBucket has each event's latest example, which does not expire.
	ExampleBucket = Bucket + "-EXAMPLES"
)

// ErrKeptFull means that nothing more can be kept.
var ErrKeptFull = errors.New("kept events fill their room, so nothing was kept: " +
	"stop keeping or delete some, or raise evidence.max_mib")

// quarter returns a retention with that much of the room.
func (r Retention) quarter() Retention {
	r = cmp.Or(r, DefaultRetention())
	return Retention{r.Age, max(r.MiB/4, 4)}
}

// AllBytes returns the room that all of a retention's buckets may take together.
func AllBytes(r Retention) int64 { return 2*Bytes(r) + 2*Bytes(r.quarter()) }

// NewKeeper returns the writer of [KeptBucket]. It refuses what would pass the retention's room.
func NewKeeper(js jetstream.JetStream, r Retention, replicas int) *Writer {
	w := NewWriter(js, KeptBucket, r, replicas)
	// The limit is the writer's alone, so that raising it needs no change to the bucket.
	w.keeps, w.config.TTL, w.config.MaxBytes = true, 0, 0
	return w
}

// NewNearMissWriter returns the writer of [NearMissBucket].
func NewNearMissWriter(js jetstream.JetStream, r Retention, replicas int) *Writer {
	return NewWriter(js, NearMissBucket, r.quarter(), replicas)
}

func folder(camera, eventID string) string { return camera + "/" + eventID + "/" }

// ExampleName returns that of an event's in [ExampleBucket].
func ExampleName(camera, eventID string) string { return folder(camera, eventID) + "example" }

// StoreExample replaces an event's in [ExampleBucket].
func StoreExample(
	ctx context.Context, js jetstream.JetStream, r Retention, replicas int, name string, example []byte,
) error {
	w := NewWriter(js, ExampleBucket, r.quarter(), replicas)
	w.config.TTL = 0
	if err := w.Open(ctx); err != nil {
		return err
	}
	if err := w.makeRoom(ctx, int64(len(example))); err != nil {
		return err
	}
	return w.bucket.Write(ctx, name, "application/octet-stream", example)
}

// Remove removes all of an event's objects from a bucket, with those that better ones have replaced.
func Remove(ctx context.Context, js jetstream.JetStream, camera, eventID, bucket string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	b, err := jet.FindBucket(ctx, js, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return b.RemoveFolder(ctx, folder(camera, eventID))
}

// RemoveEverywhere removes them from each of oddcam's buckets on a server.
func RemoveEverywhere(ctx context.Context, js jetstream.JetStream, camera, eventID string) error {
	listing, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var failure error
	names := js.ObjectStoreNames(listing)
	for bucket := range names.Name() {
		if strings.HasPrefix(bucket, Bucket) {
			failure = errors.Join(failure, Remove(ctx, js, camera, eventID, bucket))
		}
	}
	return errors.Join(failure, names.Error())
}
