// Package jet finds and creates what oddcam keeps in JetStream: the stream of alerts,
// and buckets of objects. It changes the settings of nothing that exists.
package jet

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The client library has no names for these errors of the server's.
var (
	errNotClustered     = &jetstream.APIError{ErrorCode: 10074}
	errMaxBytesRequired = &jetstream.APIError{ErrorCode: 10113}
	errMaxBytesTooLarge = &jetstream.APIError{ErrorCode: 10122}
	errNoStorageLeft    = &jetstream.APIError{ErrorCode: 10047}
	errSubjectsOverlap  = &jetstream.APIError{ErrorCode: 10065}
)

// leastBytes is the smallest limit that is worth asking for.
const leastBytes = 4 << 20

// A Size is what to ask a server for.
type Size struct {
	Replicas int
	// MaxBytes is 0 for no limit.
	MaxBytes int64
}

// Replicas returns the number of copies that outlasts the loss of a server, or 1.
func Replicas(replicated bool) int {
	if replicated {
		return 3
	}
	return 1
}

// Create calls create with the size wanted, and then with what the server allows: one
// copy on a single server, limit if the account demands one, and less where there is not
// that much room. A cluster that is short of servers gives an error, never fewer copies.
func Create[T any](wanted Size, limit int64, create func(Size) (T, error)) (T, error) {
	for size := wanted; ; {
		created, err := create(size)
		tooLarge := errors.Is(err, errMaxBytesTooLarge) || errors.Is(err, errNoStorageLeft)
		switch {
		case errors.Is(err, errNotClustered) && size.Replicas > 1:
			size.Replicas = 1
		case errors.Is(err, errMaxBytesRequired) && size.MaxBytes == 0:
			size.MaxBytes = limit
		case tooLarge && size.MaxBytes/4 >= leastBytes:
			size.MaxBytes /= 4 // halving could leave no room for the next stream
		default:
			return created, err
		}
	}
}

// IsUnanswered reports whether an error says that no JetStream answered. That may pass,
// as when a leaf node's hub is away.
func IsUnanswered(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) ||
		errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}

// IsRefusal reports whether an error is an answer from JetStream, not a lack of one.
func IsRefusal(err error) bool {
	return !IsUnanswered(err) && errors.As(err, new(*jetstream.APIError))
}

// OpenKeyValue returns the bucket of the config's name, and creates it if there is none: in a
// cluster, with three copies. The limit is for an account that demands one, where the config has none.
func OpenKeyValue(
	ctx context.Context, js jetstream.JetStream, config jetstream.KeyValueConfig, limit int64,
) (jetstream.KeyValue, error) {
	bucket, err := js.KeyValue(ctx, config.Bucket)
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return bucket, err
	}
	return Create(Size{Replicas(true), config.MaxBytes}, limit, func(size Size) (jetstream.KeyValue, error) {
		config.Replicas, config.MaxBytes = size.Replicas, size.MaxBytes
		return js.CreateKeyValue(ctx, config)
	})
}
