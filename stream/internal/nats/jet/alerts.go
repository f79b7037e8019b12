package jet

import (
	"context"
	"errors"
	"slices"
	"time"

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
	_, err := js.StreamNameBySubject(ctx, subject)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	for _, scope := range slices.Compact([]string{AnyCamera, camera}) {
		_, err = Create(Size{Replicas: replicas}, streamBytes, func(size Size) (jetstream.Stream, error) {
			config := StreamConfig(scope)
			config.Replicas, config.MaxBytes = size.Replicas, size.MaxBytes
			return js.CreateStream(ctx, config)
		})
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
