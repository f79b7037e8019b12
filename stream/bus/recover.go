package bus

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
)

// recoveryMessages is how far back open events are looked for. Each is updated
// at least once a minute, so they are all among the latest messages.
const recoveryMessages = 5000

// openEvents returns the latest state of each event in a stream that has no end.
func openEvents(ctx context.Context, stream jetstream.Stream) ([]alert.Anomaly, error) {
	state := stream.CachedInfo().State
	var open []alert.Anomaly
	seen := map[string]bool{}
	for back := range min(state.Msgs, recoveryMessages) {
		stored, err := stream.GetMsg(ctx, state.LastSeq-back)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		var m alert.Message
		if json.Unmarshal(stored.Data, &m) != nil || m.Anomaly == nil || seen[m.Anomaly.EventID] {
			continue
		}
		if seen[m.Anomaly.EventID] = true; m.Type != alert.AnomalyEnded {
			open = append(open, *m.Anomaly)
		}
	}
	slices.Reverse(open)
	return open, nil
}
