package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/wait"
)

// A Subscription delivers anomaly and status messages in order.
type Subscription struct {
	client *Client
	// next waits for a message, and returns how to acknowledge it.
	next func(context.Context) (subject string, data []byte, ack func() error, err error)
}

// Subscribe returns the messages that are sent from now on, while connected.
func (c *Client) Subscribe() (*Subscription, error) {
	incoming := make(chan *nats.Msg, 4096) // the client reports an overflow
	for _, subject := range durableSubjects {
		if _, err := c.conn.ChanSubscribe(subject, incoming); err != nil {
			return nil, err
		}
	}
	return &Subscription{c, func(ctx context.Context) (string, []byte, func() error, error) {
		select {
		case msg := <-incoming:
			return msg.Subject, msg.Data, func() error { return nil }, nil
		case <-ctx.Done():
			return "", nil, nil, ctx.Err()
		}
	}}, c.conn.Flush()
}

// Resume returns the stored messages that have not yet been handled under this
// name, and then the new ones.
func (c *Client) Resume(ctx context.Context, name string) (*Subscription, error) {
	stream, err := c.findStream(ctx)
	if lacksJetStream(err) {
		return nil, errors.New("the NATS server has no JetStream, so there is nothing to resume from")
	} else if err != nil {
		return nil, err
	}
	consumer, err := stream.CreateOrUpdateConsumer(ctx, inOrder(name))
	if err != nil {
		return nil, fmt.Errorf("resume as %q: %w", name, err)
	}
	return &Subscription{c, func(ctx context.Context) (string, []byte, func() error, error) {
		msg, err := fetch(ctx, consumer)
		if err != nil {
			return "", nil, nil, err
		}
		return msg.Subject(), msg.Data(), func() error { return confirm(ctx, msg) }, nil
	}}, nil
}

// Each calls handle for every message, until ctx ends or handle fails.
func (s *Subscription) Each(ctx context.Context, handle func(alert.Message) error) error {
	for {
		subject, data, ack, err := s.next(ctx)
		if err != nil {
			return err
		}
		var m alert.Message
		if err := json.Unmarshal(data, &m); err != nil {
			s.client.log.Warn("not a message of oddcam's", "subject", subject, "error", err)
		} else if m.Durable() {
			if err := handle(m); err != nil {
				return err
			}
		}
		if err := ack(); err != nil {
			s.client.log.Warn("a message may come again", "error", err)
		}
	}
}

// inOrder describes a consumer that has one message out at a time.
func inOrder(name string) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{Durable: name, MaxAckPending: 1, AckWait: time.Second, AckPolicy: jetstream.AckAllPolicy}
}

// fetch waits for a consumer's next message, through any outage.
func fetch(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	for ctx.Err() == nil {
		waiting, cancel := context.WithTimeout(ctx, requestTimeout)
		msg, err := consumer.Next(jetstream.FetchContext(waiting))
		cancel()
		if err == nil {
			return msg, nil
		}
		if errors.Is(err, jetstream.ErrConsumerDeleted) {
			return nil, err
		}
		_ = wait.For(ctx, 100*time.Millisecond)
	}
	return nil, ctx.Err()
}

// confirm acknowledges a message that has been handled, even during shutdown.
func confirm(ctx context.Context, msg jetstream.Msg) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	return msg.DoubleAck(ctx)
}
