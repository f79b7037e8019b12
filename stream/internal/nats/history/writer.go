package history

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// ErrTooLarge means that one object would push out most of the others.
var ErrTooLarge = errors.New("it would fill more than half of the room for evidence")

// A Writer stores evidence on one server. It is not safe for concurrent use.
type Writer struct {
	js     jetstream.JetStream
	config jetstream.ObjectStoreConfig
	// bucket is nil until it is needed, and after a failure.
	bucket *connect.Bucket
	// stored has the names of each open event's evidence.
	stored map[string]alert.Evidence
}

// NewWriter returns a writer that creates the bucket, if there is none, with so many copies.
func NewWriter(js jetstream.JetStream, bucket string, r Retention, replicas int) *Writer {
	return &Writer{js: js, stored: map[string]alert.Evidence{}, config: jetstream.ObjectStoreConfig{
		Bucket: bucket, Description: "oddcam snapshots and clips", TTL: r.orDefault().Age, MaxBytes: r.bytes(),
		Replicas: replicas,
	}}
}

// Open makes sure of the bucket.
func (w *Writer) Open(ctx context.Context) error {
	if w.bucket != nil {
		return nil
	}
	bucket, err := connect.OpenBucket(ctx, w.js, w.config, w.config.MaxBytes)
	if err == nil {
		w.bucket = bucket
	}
	return err
}

// Own gives the bucket the writer's room, whatever it had before. Its age is left to [History.Tend].
func (w *Writer) Own(ctx context.Context) error {
	w.config.TTL, w.bucket = 0, nil
	if err := w.Open(ctx); err != nil {
		return err
	}
	// Left to itself, the server would make room by cutting an object in two.
	if err := w.makeRoom(ctx, 0); err != nil {
		return err
	}
	_, err := w.js.UpdateObjectStore(ctx, w.config)
	return err
}

// Store stores what is attached to a message. It returns the message with the names of all
// its event's evidence that can be fetched, and the error that cost it any other.
func (w *Writer) Store(ctx context.Context, m alert.Message) (alert.Message, error) {
	if m.Anomaly == nil {
		return m, nil
	}
	event := m.Anomaly.EventID
	names := cmp.Or(w.stored[event], m.Anomaly.Evidence)
	names.Bucket = ""
	var failure error
	for _, p := range parts(&names, &m.Attached) {
		if len(*p.data) > 0 {
			// Better evidence gets a new name, since someone may be fetching the last.
			*p.name = p.nameIn(m.Anomaly)
		}
		// An object that is too large says nothing of the next, but any other failure does.
		present := false
		if *p.name != "" && (failure == nil || errors.Is(failure, ErrTooLarge)) {
			var err error
			present, err = w.ensure(ctx, *p.name, *p.data)
			failure = cmp.Or(err, failure)
		}
		if !present {
			*p.name = ""
		}
	}
	if names != (alert.Evidence{}) {
		names.Bucket = w.config.Bucket
	}

	if failure == nil {
		w.stored[event] = names
	} else {
		w.bucket = nil
	}
	return naming(m, names), failure
}

// Forget drops what is remembered of a message's event, if the message ends it.
func (w *Writer) Forget(m alert.Message) {
	if m.Type == alert.AnomalyEnded && m.Anomaly != nil {
		delete(w.stored, m.Anomaly.EventID)
	}
}

// ensure writes an object unless the bucket has it, and reports whether the bucket has it now.
func (w *Writer) ensure(ctx context.Context, name string, data []byte) (present bool, _ error) {
	if err := w.Open(ctx); err != nil {
		return false, err
	}
	_, err := w.bucket.Info(ctx, name)
	if !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err == nil, err
	}
	if len(data) == 0 {
		return false, nil // it has expired since an earlier message named it
	}
	if err := w.makeRoom(ctx, int64(len(data))); err != nil {
		return false, err
	}
	headers := nats.Header{"Content-Type": {alert.MediaType(name)}}
	err = w.bucket.Write(ctx, jetstream.ObjectMeta{Name: name, Headers: headers}, data)
	return err == nil, err
}

// makeRoom deletes the oldest objects, since a full bucket would refuse the newest. It
// heeds the lower of the bucket's limit and the writer's.
func (w *Writer) makeRoom(ctx context.Context, needed int64) error {
	info, err := w.bucket.State(ctx, "")
	if err != nil {
		return err
	}
	wanted, limit := int64(info.State.Bytes)+needed, w.config.MaxBytes
	if info.Config.MaxBytes > 0 {
		limit = min(limit, info.Config.MaxBytes)
	}
	// The last tenth is for headers and other writers. A clean-up frees another tenth, so that
	// one is seldom needed.
	switch {
	case needed > limit/2:
		return ErrTooLarge
	case wanted <= limit*9/10:
		return nil
	}
	return w.bucket.Trim(ctx, time.Time{}, wanted-limit*8/10)
}
