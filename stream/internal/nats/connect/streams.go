package connect

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// StreamName is the stream that is created if none takes oddcam's subjects.
	StreamName = "ODDCAM"
	// StreamMessages is how many messages that stream keeps, in about streamBytes.
	StreamMessages = 100_000
	streamBytes    = 128 << 20

	// AnyCamera stands for every camera in a subject.
	AnyCamera = "*"
)

// ErrNotKept means that other streams take some of a camera's subjects, and leave no
// way to keep the rest.
var ErrNotKept = errors.New("no stream takes this subject")

// AnomalySubject matches a camera's anomaly messages.
func AnomalySubject(camera string) string { return "oddcam." + camera + ".anomaly.*" }

// Subjects match those of a camera's messages that JetStream keeps.
func Subjects(camera string) []string {
	return []string{AnomalySubject(camera), "oddcam." + camera + ".status"}
}

// StreamConfig describes the stream for one camera's messages, or for [AnyCamera]'s.
func StreamConfig(camera string) jetstream.StreamConfig {
	config := jetstream.StreamConfig{
		Name: StreamName, Description: "oddcam anomalies and camera states", Subjects: Subjects(camera),
		MaxMsgs: StreamMessages, Duplicates: time.Hour,
	}
	if camera != AnyCamera {
		config.Name += "_" + camera
	}
	return config
}

// EnsureStream makes sure that a stream takes a subject of a camera's. It creates one for
// all cameras or, beside streams for single cameras, one for this camera.
func EnsureStream(ctx context.Context, js jetstream.JetStream, camera, subject string, replicas int) error {
	ctx, cancel := context.WithTimeout(ctx, 2*RequestTimeout)
	defer cancel()
	_, err := js.StreamNameBySubject(ctx, subject)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	for _, scope := range slices.Compact([]string{AnyCamera, camera}) {
		config := StreamConfig(scope)
		config.Replicas = replicas
		_, err = CreateStream(ctx, js, config, streamBytes)
		if !errors.Is(err, errSubjectsOverlap) && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return err
		}
		// Another process may have just created the stream.
		if _, err := js.StreamNameBySubject(ctx, subject); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
	}
	return ErrNotKept
}

// Streams returns the streams that take any of some subjects, in the order of their names.
func Streams(ctx context.Context, js jetstream.JetStream, subjects ...string) ([]jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	var names []string
	for _, subject := range subjects {
		lister := js.StreamNames(ctx, jetstream.WithStreamListSubject(subject))
		for name := range lister.Name() {
			names = append(names, name)
		}
		if err := lister.Err(); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	var streams []jetstream.Stream
	for _, name := range slices.Compact(names) {
		stream, err := js.Stream(ctx, name)
		if err != nil {
			return nil, err
		}
		streams = append(streams, stream)
	}
	return streams, nil
}

// The client library has no names for these errors of the server's.
var (
	errNotClustered     = &jetstream.APIError{ErrorCode: 10074}
	errMaxBytesRequired = &jetstream.APIError{ErrorCode: 10113}
	errMaxBytesTooLarge = &jetstream.APIError{ErrorCode: 10122}
	errNoStorageLeft    = &jetstream.APIError{ErrorCode: 10047}
	errSubjectsOverlap  = &jetstream.APIError{ErrorCode: 10065}
)

// Replicated is the number of copies that outlasts the loss of a server.
const Replicated = 3

// leastBytes is the smallest limit that is worth asking for.
const leastBytes = 4 << 20

// A quota is what to ask a server for.
type quota struct {
	Replicas int
	// MaxBytes is 0 for no limit.
	MaxBytes int64
}

// create calls try with the size wanted, and then with what the server allows: one
// copy on a single server, limit if the account demands one, and less where there is not
// that much room. A cluster that is short of servers gives an error, never fewer copies.
func create[T any](wanted quota, limit int64, try func(quota) (T, error)) (T, error) {
	for q := wanted; ; {
		created, err := try(q)
		tooLarge := errors.Is(err, errMaxBytesTooLarge) || errors.Is(err, errNoStorageLeft)
		switch {
		case errors.Is(err, errNotClustered) && q.Replicas > 1:
			q.Replicas = 1
		case errors.Is(err, errMaxBytesRequired) && q.MaxBytes == 0:
			q.MaxBytes = limit
		case tooLarge && q.MaxBytes/4 >= leastBytes:
			q.MaxBytes /= 4 // halving could leave no room for the next stream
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
	return create(quota{Replicated, config.MaxBytes}, limit, func(q quota) (jetstream.KeyValue, error) {
		config.Replicas, config.MaxBytes = q.Replicas, q.MaxBytes
		return js.CreateKeyValue(ctx, config)
	})
}

// CreateStream creates a stream, as far as the server allows its config.
func CreateStream(
	ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig, limit int64,
) (jetstream.Stream, error) {
	return create(quota{config.Replicas, config.MaxBytes}, limit, func(q quota) (jetstream.Stream, error) {
		config.Replicas, config.MaxBytes = q.Replicas, q.MaxBytes
		return js.CreateStream(ctx, config)
	})
}
