package consumer

import (
	"context"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

// A backlog is looked at each watchPeriod. It is stuck once its first message has waited for stuckAfter.
const watchPeriod, stuckAfter = 10 * time.Second, time.Minute

// firstWaiting names the first message of each stream that has yet to be handled, if any has.
func (c *Consumer) firstWaiting(ctx context.Context) (names string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 2*natsconn.RequestTimeout)
	defer cancel()
	streams, err := jet.Streams(ctx, c.js, jet.AnomalySubject(jet.AnyCamera))
	for _, stream := range streams {
		durable, err := stream.Consumer(ctx, c.options.Name)
		if err != nil {
			return "", err
		}
		if info := durable.CachedInfo(); info.NumPending > 0 || info.NumAckPending > 0 {
			names += fmt.Sprintf(" %s:%d", info.Stream, Unhandled(info))
		}
	}
	return names, err
}

// AwaitCaughtUp waits until no message is left to handle, or ctx ends. It is safe for concurrent use.
func (c *Consumer) AwaitCaughtUp(ctx context.Context) {
	for ctx.Err() == nil {
		if waiting, _ := c.firstWaiting(ctx); waiting == "" { // in an outage there is nothing to wait for
			return
		}
		_ = async.Sleep(ctx, leastWait)
	}
}

// Watch says again and again whether messages are being handled, by what the server says, until
// ctx ends. It is safe for concurrent use.
func (c *Consumer) Watch(ctx context.Context, report func(error)) {
	var first string
	for since := time.Now(); ; _ = async.Sleep(ctx, watchPeriod) {
		waiting, err := c.firstWaiting(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case waiting == "" || waiting != first:
			first, since = waiting, time.Now()
		case time.Since(since) >= stuckAfter:
			err = fmt.Errorf("it has not got past message%s", first)
		}
		report(err)
	}
}
