package jet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	chunkBytes = 128 << 10
	// stepTimeout bounds each exchange of a write, so that a large object may take longer.
	stepTimeout = 3 * time.Second
)

// A Bucket is an Object Store bucket with safer writes than the client library's. There a
// failed Put can destroy the object that it was to replace, and each Delete leaves a marker.
//
// An object is its chunks, on a subject of their own, and one description that names that
// subject (NATS ADR-20).
type Bucket struct {
	jetstream.ObjectStore
	js     jetstream.JetStream
	name   string
	stream jetstream.Stream
}

// OpenBucket returns the bucket of the config's name, and creates it if there is none. The
// limit is for an account that demands one, where the config has none.
func OpenBucket(
	ctx context.Context, js jetstream.JetStream, config jetstream.ObjectStoreConfig, limit int64,
) (*Bucket, error) {
	store, err := js.ObjectStore(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		store, err = Create(Size{config.Replicas, config.MaxBytes}, limit, func(size Size) (jetstream.ObjectStore, error) {
			config.Replicas, config.MaxBytes = size.Replicas, size.MaxBytes
			return js.CreateObjectStore(ctx, config)
		})
	}
	if err != nil {
		return nil, err
	}
	return newBucket(ctx, js, store, config.Bucket)
}

// FindBucket returns a bucket, or [jetstream.ErrBucketNotFound].
func FindBucket(ctx context.Context, js jetstream.JetStream, name string) (*Bucket, error) {
	store, err := js.ObjectStore(ctx, name)
	if err != nil {
		return nil, err
	}
	return newBucket(ctx, js, store, name)
}

func newBucket(ctx context.Context, js jetstream.JetStream, store jetstream.ObjectStore, name string) (*Bucket, error) {
	stream, err := js.Stream(ctx, "OBJ_"+name)
	if err != nil {
		return nil, err
	}
	return &Bucket{ObjectStore: store, js: js, name: name, stream: stream}, nil
}

func (b *Bucket) chunkSubject(id string) string { return "$O." + b.name + ".C." + id }

func (b *Bucket) descriptionSubject(name string) string {
	return "$O." + b.name + ".M." + base64.URLEncoding.EncodeToString([]byte(name))
}

// Info returns the description of an object, or [jetstream.ErrObjectNotFound].
func (b *Bucket) Info(ctx context.Context, name string) (*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return b.GetInfo(ctx, name)
}

// Write stores an object. However it fails, the name has either the old object or the new.
func (b *Bucket) Write(ctx context.Context, name, mediaType string, data []byte) error {
	old, err := b.Info(ctx, name)
	if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	digest := sha256.New()
	digest.Write(data)
	info := jetstream.ObjectInfo{
		ObjectMeta: jetstream.ObjectMeta{Name: name, Headers: nats.Header{"Content-Type": {mediaType}}},
		Bucket:     b.name, NUID: rand.Text(), Size: uint64(len(data)), Digest: jetstream.GetObjectDigestValue(digest),
	}
	for chunk := range slices.Chunk(data, chunkBytes) {
		if err := b.publish(ctx, &nats.Msg{Subject: b.chunkSubject(info.NUID), Data: chunk}); err != nil {
			_ = b.purge(ctx, b.chunkSubject(info.NUID)) // failing that, Sweep finds them
			return err
		}
		info.Chunks++
	}

	// The description replaces the old one in a single step. If its answer is lost it may
	// still have done so, and so both sets of chunks must stay.
	description, err := json.Marshal(info)
	if err != nil {
		return err
	}
	replace := nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}
	err = b.publish(ctx, &nats.Msg{Subject: b.descriptionSubject(name), Header: replace, Data: description})
	if err != nil {
		return err
	}
	if old != nil {
		_ = b.purge(ctx, b.chunkSubject(old.NUID))
	}
	return nil
}

// Remove deletes an object, and leaves no marker.
func (b *Bucket) Remove(ctx context.Context, object *jetstream.ObjectInfo) error {
	if err := b.purge(ctx, b.descriptionSubject(object.Name)); err != nil {
		return err
	}
	return b.purge(ctx, b.chunkSubject(object.NUID))
}

// Usage returns the bytes that the bucket holds, and its limit, which is negative if it has none.
func (b *Bucket) Usage(ctx context.Context) (used, limit int64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	stream, err := b.js.Stream(ctx, "OBJ_"+b.name)
	if err != nil {
		return 0, 0, err
	}
	return int64(stream.CachedInfo().State.Bytes), stream.CachedInfo().Config.MaxBytes, nil
}

func (b *Bucket) publish(ctx context.Context, msg *nats.Msg) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	_, err := b.js.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
	return err
}

func (b *Bucket) purge(ctx context.Context, subject string) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return b.stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
}
