package connect

import (
	"cmp"
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const batchMessages = 2000

var errReadStalled = errors.New("the stream stopped answering")

// Store sends a message, and returns its sequence number when a stream has it. It tries once, since
// the caller may by then have lost the right to.
func Store(ctx context.Context, js jetstream.JetStream, msg *nats.Msg) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	ack, err := js.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// Next returns a stream's first message on some subjects, from a sequence number on, or nil.
func Next(ctx context.Context, stream jetstream.Stream, subjects string, from uint64) (*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	msg, err := stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(subjects))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return msg, err
}

// Read visits the messages of a stream that match a subject, from a sequence number to the end.
func Read(
	ctx context.Context, stream jetstream.Stream, subject string, from uint64,
	visit func(sequence uint64, data []byte),
) error {
	// Reading a work queue would take its messages from those they are for.
	if stream.CachedInfo().Config.Retention == jetstream.WorkQueuePolicy {
		return nil
	}
	creating, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	consumer, err := stream.CreateConsumer(creating, jetstream.ConsumerConfig{
		FilterSubject: subject, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: from,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: 2 * RequestTimeout,
	})
	if err != nil {
		return err
	}
	for pending := consumer.CachedInfo().NumPending; pending > 0; {
		batch, err := consumer.Fetch(int(min(pending, batchMessages)), jetstream.FetchMaxWait(RequestTimeout))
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
			from = about.Sequence.Stream + 1
		}
		if !received || ctx.Err() != nil {
			return errors.Join(errReadStalled, batch.Error(), ctx.Err())
		}
	}
	return readRest(ctx, stream, cmp.Or(subject, ">"), from, visit)
}

// readRest asks for each message in turn. A new consumer may say that none is pending when one is.
func readRest(
	ctx context.Context, stream jetstream.Stream, subject string, from uint64,
	visit func(sequence uint64, data []byte),
) error {
	for from <= stream.CachedInfo().State.LastSeq {
		msg, err := Next(ctx, stream, subject, from)
		if msg == nil {
			return err
		}
		visit(msg.Sequence, msg.Data)
		from = msg.Sequence + 1
	}
	return nil
}
