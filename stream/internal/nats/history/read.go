// Package history answers questions about past events, from the streams that keep them.
package history

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

const batchMessages = 500

var errReadStalled = errors.New("the stream stopped answering")

// read visits the messages of a stream that match a subject, from a sequence number to the end.
func read(
	ctx context.Context, stream jetstream.Stream, subject string, from uint64,
	visit func(sequence uint64, data []byte),
) error {
	info := stream.CachedInfo()
	// Reading a work queue would take its messages from those they are for.
	if info.State.LastSeq < from || info.Config.Retention == jetstream.WorkQueuePolicy {
		return nil
	}
	creating, cancel := context.WithTimeout(ctx, natsconn.RequestTimeout)
	defer cancel()
	consumer, err := stream.CreateConsumer(creating, jetstream.ConsumerConfig{
		FilterSubject: subject, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: from,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: 2 * natsconn.RequestTimeout,
	})
	if err != nil {
		return err
	}
	for pending := consumer.CachedInfo().NumPending; pending > 0; {
		batch, err := consumer.Fetch(int(min(pending, batchMessages)), jetstream.FetchMaxWait(natsconn.RequestTimeout))
		if err != nil {
			return err
		}
		received := false
		for msg := range batch.Messages() {
			about, err := msg.Metadata()
			if err != nil {
				return err
			}
			received, pending = true, min(pending-1, about.NumPending)
			visit(about.Sequence.Stream, msg.Data())
		}
		if !received || ctx.Err() != nil {
			return errors.Join(errReadStalled, batch.Error(), ctx.Err())
		}
	}
	return nil
}

func anomalyStreams(ctx context.Context, js jetstream.JetStream, camera string) ([]jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, natsconn.RequestTimeout)
	defer cancel()
	return jet.Streams(ctx, js, jet.AnomalySubject(camera))
}

// MissingEnds returns an end, marked as interrupted, for each stored event of a camera
// that has none. The camera may be [jet.AnyCamera].
func MissingEnds(ctx context.Context, js jetstream.JetStream, camera string) ([]alert.Message, error) {
	streams, err := anomalyStreams(ctx, js, camera)
	if err != nil {
		return nil, err
	}
	latest, ended := map[string]alert.Anomaly{}, map[string]bool{}
	for _, stream := range streams {
		err := read(ctx, stream, jet.AnomalySubject(camera), 1, func(_ uint64, data []byte) {
			var m alert.Message
			if json.Unmarshal(data, &m) != nil || m.Anomaly == nil {
				return
			}
			id := m.Anomaly.EventID
			if m.Type == alert.AnomalyEnded {
				ended[id] = true
				delete(latest, id)
			} else if !ended[id] {
				latest[id] = *m.Anomaly
			}
		})
		if err != nil {
			return nil, err
		}
	}
	var ends []alert.Message
	for _, anomaly := range latest {
		anomaly.Interrupted = true
		ends = append(ends, anomaly.End(time.Now()))
	}
	slices.SortFunc(ends, func(a, b alert.Message) int { return a.Anomaly.StartedAt.Compare(b.Anomaly.StartedAt) })
	return ends, nil
}
