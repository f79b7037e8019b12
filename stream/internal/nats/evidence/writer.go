package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

// A Writer stores evidence on one server. It is not safe for concurrent use.
type Writer struct {
	js     jetstream.JetStream
	config jetstream.ObjectStoreConfig
	// room bounds what is stored. When it is full, a writer that keeps refuses more, and any other removes the oldest.
	room  int64
	keeps bool
	// bucket is nil until it is needed, and after a failure.
	bucket *jet.Bucket
	// stored has the names of each open event's evidence.
	stored map[string]alert.Evidence
}

// NewWriter returns a writer that creates the bucket, if there is none, with so many copies.
func NewWriter(js jetstream.JetStream, bucket string, retention Retention, replicas int) *Writer {
	config := retention.config()
	config.Bucket, config.Replicas = bucket, replicas
	return &Writer{js: js, config: config, room: config.MaxBytes, stored: map[string]alert.Evidence{}}
}

// Open makes sure of the bucket.
func (w *Writer) Open(ctx context.Context) (err error) {
	if w.bucket != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, natsconn.RequestTimeout)
	defer cancel()
	w.bucket, err = jet.OpenBucket(ctx, w.js, w.config, w.room)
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
			*p.name = folder(m.Anomaly.Camera, event) + fmt.Sprintf(p.pattern, crc32.ChecksumIEEE(*p.data))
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
	err = w.bucket.Write(ctx, name, alert.MediaType(name), data)
	return err == nil, err
}
