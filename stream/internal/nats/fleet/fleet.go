package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// The buckets get these limits in an account that demands limits.
const (
	bucketBytes = 4 << 20
	stateBytes  = 16 << 30
)

// A Fleet is the buckets of one NATS account. It is not safe for concurrent use.
type Fleet struct {
	cameras, claims *mirror
	leases          leases
	state           files
}

// Open creates the buckets that are missing: in a cluster, with three copies.
func Open(ctx context.Context, conn *nats.Conn) (*Fleet, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	f := &Fleet{state: files{transfers: semaphore.NewWeighted(transfersAtOnce)}}
	var buckets [3]bucket
	for i, config := range []jetstream.KeyValueConfig{
		{Bucket: camerasBucket, Description: "oddcam's cameras"},
		{Bucket: claimsBucket, Description: "The lease that each of oddcam's cameras hangs on"},
		{Bucket: leasesBucket, Description: "oddcam's workers", TTL: leaseLife},
	} {
		if buckets[i], err = openBucket(ctx, js, config); err != nil {
			return nil, describe(config.Bucket, err)
		}
	}
	f.cameras = &mirror{bucket: buckets[0]}
	f.claims = &mirror{bucket: buckets[1]}
	f.leases = leases{buckets[2]}
	if ttl := f.leases.stream.CachedInfo().Config.MaxAge; ttl < leaseLife {
		return nil, fmt.Errorf("bucket %s has a TTL of %s, where it needs %s", leasesBucket, ttl, leaseLife)
	}
	config := jetstream.ObjectStoreConfig{
		Bucket: stateBucket, Description: "oddcam's models and controls", Replicas: connect.Replicated,
	}
	f.state.Bucket, err = connect.OpenBucket(ctx, js, config, stateBytes)
	if err != nil {
		return nil, describe(stateBucket, err)
	}
	return f, nil
}

func describe(bucket string, err error) error {
	if errors.Is(err, nats.ErrNoResponders) {
		return fmt.Errorf("a fleet needs JetStream, which the server does not offer: %w", err)
	}
	return fmt.Errorf("bucket %s: %w", bucket, err)
}

// A bucket is a KV bucket, with the stream under it.
type bucket struct {
	jetstream.KeyValue
	stream jetstream.Stream
}

func openBucket(ctx context.Context, js jetstream.JetStream, config jetstream.KeyValueConfig) (b bucket, err error) {
	b.KeyValue, err = connect.OpenKeyValue(ctx, js, config, bucketBytes)
	if err == nil {
		b.stream, err = js.Stream(ctx, "KV_"+config.Bucket)
	}
	return b, err
}

// Close stops following the buckets. The connection stays open.
func (f *Fleet) Close() {
	f.cameras.unwatch()
	f.claims.unwatch()
}

// Add lists a camera, or gives it another definition, which its worker then
// restarts it with. Seed, if not nil, is for its worker to read as [Assignment.Seed].
func (f *Fleet) Add(ctx context.Context, camera string, definition, seed []byte) (err error) {
	if err := alert.CheckCamera(camera); err != nil {
		return err
	}
	if seed != nil {
		err = f.state.Write(ctx, jetstream.ObjectMeta{Name: seedName(camera)}, seed)
	} else {
		err = f.state.Remove(ctx, seedName(camera), false)
	}
	if err == nil {
		_, err = f.cameras.Put(ctx, camera, definition)
	}
	return err
}

// Remove takes a camera off the list. Its files stay, in case it returns.
func (f *Fleet) Remove(ctx context.Context, camera string) error {
	if err := f.cameras.refresh(ctx); err != nil {
		return err
	}
	if f.cameras.value(camera) == "" {
		return fmt.Errorf("the fleet has no camera %q", camera)
	}
	return f.cameras.Delete(ctx, camera)
}

// A Camera is one that is listed.
type Camera struct {
	ID         string
	Definition []byte
	// Worker is empty if none has it.
	Worker string
}

// Cameras returns those that are listed, in the order of their IDs.
func (f *Fleet) Cameras(ctx context.Context) ([]Camera, error) {
	v, err := f.look(ctx)
	if err != nil {
		return nil, err
	}
	var cameras []Camera
	roster := v.roster()
	for _, id := range slices.Sorted(maps.Keys(roster.Cameras)) {
		cameras = append(cameras, Camera{id, []byte(f.cameras.value(id)), roster.Cameras[id]})
	}
	return cameras, nil
}
