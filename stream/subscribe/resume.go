package subscribe

import (
	"context"
	"errors"
	"fmt"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// Resume returns the stored messages that have not yet been handled under this name, and
// then the new ones. It outlasts any outage, and the loss of its stream or its consumer.
func (c *Client) Resume(ctx context.Context, name string) (*Subscription, error) {
	durable := connect.NewConsumer(c.conn.JS, connect.ConsumerOptions{Name: name, Reporter: fault.NewReporter(c.log)})
	if err := durable.Attach(ctx); connect.IsUnanswered(err) {
		return nil, errors.New("the NATS server has no JetStream, so there is nothing to resume from")
	} else if err != nil && c.conn.Denied("$JS.") != nil {
		return nil, errors.New("the NATS server lets this client only listen: to resume, give it the token")
	} else if err != nil {
		return nil, fmt.Errorf("resume as %q: %w", name, err)
	}
	next := func(ctx context.Context) (received, error) {
		msg, err := durable.Next(ctx)
		if err != nil {
			return received{}, err
		}
		return received{msg.Subject(), msg.Data(), func() error { return msg.Done(ctx) }}, nil
	}
	return &Subscription{c.log, next}, nil
}
