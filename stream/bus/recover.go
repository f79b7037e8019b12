package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
)

// recoveryMessages is how far back open events are looked for. Each is updated
// at least once a minute, so they are all among the latest messages.
const recoveryMessages = 5000

// missingEnds returns an end for each event in a stream that has none. The
// camera may be "*".
func missingEnds(ctx context.Context, stream jetstream.Stream, camera string) ([]alert.Message, error) {
	subject := "oddcam." + camera + ".anomaly.*"
	last, err := stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var recent Timeline
	for sequence := last.Sequence - min(last.Sequence, recoveryMessages); sequence < last.Sequence; {
		next, err := stream.GetMsg(ctx, sequence+1, jetstream.WithGetMsgSubject(subject))
		if err != nil {
			return nil, err
		}
		recent.add(next.Data)
		sequence = next.Sequence
	}
	var ends []alert.Message
	for _, e := range recent.events {
		if e.Interrupted = true; e.EndedAt.IsZero() {
			ends = append(ends, e.End(time.Now()))
		}
	}
	return ends, nil
}
