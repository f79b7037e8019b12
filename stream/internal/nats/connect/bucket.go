package connect

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A chunk must cross a slow link within RequestTimeout. Within the process it is as large as a message
// may be, since erasing one rewrites a whole file.
const remoteChunk, localChunk = 128 << 10, 1000 << 10

// A Bucket is an Object Store bucket with safer writes than the client library's.
//
// An object is its chunks, on a subject of their own, and one description that names that
// subject (NATS ADR-20).
type Bucket struct {
	jetstream.ObjectStore
	// Erases has the chunks of what is removed overwritten. They would otherwise stay in the server's files.
	Erases bool
	js     jetstream.JetStream
	name   string
	stream jetstream.Stream
}

// OpenBucket is as [OpenKeyValue], with the config's number of copies.
func OpenBucket(
	ctx context.Context, js jetstream.JetStream, config jetstream.ObjectStoreConfig, limit int64,
) (*Bucket, error) {
	if b, err := FindBucket(ctx, js, config.Bucket); !errors.Is(err, jetstream.ErrBucketNotFound) {
		return b, err
	}
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	_, err := create(quota{config.Replicas, config.MaxBytes}, limit, func(q quota) (jetstream.ObjectStore, error) {
		config.Replicas, config.MaxBytes = q.Replicas, q.MaxBytes
		return js.CreateObjectStore(ctx, config)
	})
	if err != nil {
		return nil, err
	}
	return FindBucket(ctx, js, config.Bucket)
}

// FindBucket returns a bucket, or [jetstream.ErrBucketNotFound]. One within the process erases.
func FindBucket(ctx context.Context, js jetstream.JetStream, name string) (*Bucket, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	store, err := js.ObjectStore(ctx, name)
	if err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, "OBJ_"+name)
	return &Bucket{store, isLocal(js), js, name, stream}, err
}

func isLocal(js jetstream.JetStream) bool {
	return js.Conn().Opts.InProcessServer != nil && js.Options().Domain == ""
}

func (b *Bucket) chunks(id string) string { return "$O." + b.name + ".C." + id }

// Descriptions returns the start of the subjects that describe a bucket's objects.
func Descriptions(bucket string) string { return "$O." + bucket + ".M." }

func (b *Bucket) description(name string) string {
	return Descriptions(b.name) + base64.URLEncoding.EncodeToString([]byte(name))
}

// Info returns the description of an object, or [jetstream.ErrObjectNotFound].
func (b *Bucket) Info(ctx context.Context, name string) (*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	return b.GetInfo(ctx, name)
}

// Write stores an object. However it fails, the name has either the old object or the new.
// The client library's Put does not promise that, and floods a slow link with chunks.
func (b *Bucket) Write(ctx context.Context, meta jetstream.ObjectMeta, data []byte) error {
	old, err := b.Info(ctx, meta.Name)
	if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	digest := sha256.New()
	digest.Write(data)
	info := jetstream.ObjectInfo{
		ObjectMeta: meta, Bucket: b.name, NUID: rand.Text(), Size: uint64(len(data)),
		Digest: jetstream.GetObjectDigestValue(digest),
	}
	size := remoteChunk
	if isLocal(b.js) {
		size = localChunk
	}
	for chunk := range slices.Chunk(data, size) {
		if _, err := Store(ctx, b.js, &nats.Msg{Subject: b.chunks(info.NUID), Data: chunk}); err != nil {
			_ = b.drop(ctx, b.chunks(info.NUID)) // failing that, Sweep finds them
			return err
		}
		info.Chunks++
	}

	// The description replaces the old one in a single step. If its answer is lost it may
	// still have done so, and so both sets of chunks must stay.
	description := &nats.Msg{Subject: b.description(meta.Name)}
	description.Header = nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}
	if description.Data, err = json.Marshal(info); err != nil {
		return err
	}
	if _, err = Store(ctx, b.js, description); err == nil && old != nil {
		_ = b.drop(ctx, b.chunks(old.NUID))
	}
	return err
}

// State returns how the bucket stands now, with a count for each subject that matches a filter, if there is one.
func (b *Bucket) State(ctx context.Context, filter string) (*jetstream.StreamInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*RequestTimeout)
	defer cancel()
	stream, err := b.js.Stream(ctx, "OBJ_"+b.name) // a handle of its own, since Info changes one
	if err != nil {
		return nil, err
	} else if filter == "" {
		return stream.CachedInfo(), nil
	}
	return stream.Info(ctx, jetstream.WithSubjectFilter(filter))
}
