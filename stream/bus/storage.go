package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/jet"
)

// The ways in which a server may keep messages.
const (
	unknownStorage = iota
	inStream
	noStorage
)

// ready returns nil if there is no sign of an outage.
func (c *Client) ready(ctx context.Context) error {
	if c.storage.Load() != unknownStorage && c.reachable() == nil {
		return nil
	}
	return c.findStorage(ctx)
}

// findStorage learns how the server keeps messages. An error means an outage.
func (c *Client) findStorage(ctx context.Context) error {
	c.storage.Store(unknownStorage)
	if err := c.reachable(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch _, err := c.findStream(ctx); {
	case err == nil:
		c.storage.Store(inStream)
	case lacksJetStream(err) && c.linked != nil:
		return fmt.Errorf("the hub has no JetStream in the domain %q: %w", c.js.Options().Domain, err)
	case lacksJetStream(err):
		c.storage.Store(noStorage)
		c.warning.Do(func() {
			c.log.Warn("the NATS server has no JetStream: an alert reaches only those subscribed when it is sent, and may repeat")
		})
	default:
		return err
	}
	return nil
}

// findStream returns the stream that takes oddcam's subjects, and creates one if
// there is none. It changes no stream that exists.
func (c *Client) findStream(ctx context.Context) (jetstream.Stream, error) {
	name, err := c.js.StreamNameBySubject(ctx, durableSubjects[0])
	if err == nil {
		return c.js.Stream(ctx, name)
	} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, err
	}
	return create(c, func(replicas int) (jetstream.Stream, error) {
		config := streamConfig(defaultCapacity)
		config.Replicas = replicas
		return c.js.CreateStream(ctx, config)
	})
}

func create[T any](c *Client, with func(replicas int) (T, error)) (T, error) {
	if c.replicated {
		return jet.Replicated(with)
	}
	return with(1)
}

func streamConfig(capacity int64) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: StreamName, Description: "oddcam anomalies and camera states", Subjects: durableSubjects,
		MaxMsgs: capacity, Duplicates: time.Hour,
	}
}

func lacksJetStream(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) ||
		errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}
