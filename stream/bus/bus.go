// Package bus publishes messages and their evidence to NATS. Package subscribe reads them.
package bus

import (
	"context"
	"log/slog"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// publishTimeout is how long a message may take, with its retries.
const publishTimeout = 20 * time.Second

// A Remote says how to reach a NATS server.
type Remote = subscribe.Remote

// A Publisher publishes for a program that can wait, as a replay can. It stores nothing
// itself, and is not safe for concurrent use.
type Publisher struct {
	broker *outbox.Broker
	sender *outbox.Sender
}

// NewPublisher fails if the server cannot be reached now. Log may be nil.
func NewPublisher(r Remote, log *slog.Logger) (*Publisher, error) {
	b, err := outbox.OpenDirect(outbox.Options{Remote: connect.Remote(r), Reporter: fault.NewReporter(log)})
	if err != nil {
		return nil, err
	}
	return &Publisher{b, b.NewSender(connect.AnyCamera, nil)}, nil
}

// Publish stores a message's evidence, and returns the message with the evidence's names
// once the server has it. It tries for 20 s. A message that is not durable is only queued.
func (p *Publisher) Publish(ctx context.Context, m alert.Message) (alert.Message, error) {
	if !m.Durable() {
		p.sender.Send(m)
		return m, nil
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	return p.sender.Deliver(ctx, m)
}

// Close ends the connection.
func (p *Publisher) Close() {
	p.sender.Close(context.Background())
	p.broker.Close()
}
