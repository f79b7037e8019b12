package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/trouble"
	"github.com/oddcam/oddcam/stream/internal/wait"
)

// A Permit is the right to publish for a camera.
type Permit interface {
	// Held reports whether it is certain at this moment. It may become so again.
	Held() bool
	// Context ends when it is gone for good.
	Context() context.Context
}

var errNotHeld = errors.New("the camera's lease is in doubt")

// A Courier delivers one camera's messages at least once and in order, while its
// permit is held. They wait in memory while that is in doubt, and are dropped
// when it is gone.
type Courier struct {
	depot  *Depot
	camera string
	permit Permit
	// client shares the depot's connection, but no camera waits for another's evidence.
	client *Client
	tray   *tray

	outage    trouble.Log
	recovered chan struct{}
	dropped   int
}

// Courier starts a courier. It first ends the events that the camera's last
// worker left open.
func (d *Depot) Courier(camera string, permit Permit) *Courier {
	log := d.options.Log.With("camera", camera)
	c := &Courier{
		depot: d, camera: camera, permit: permit, tray: newTray(512, 8<<20, log), recovered: make(chan struct{}),
		client: &Client{conn: d.client.conn, js: d.client.js, log: log, replicated: true, locker: newLocker(log, requestTimeout, 5*time.Second)},
		outage: trouble.New(log, "alerts cannot be sent: they wait in memory", "alerts are sent again"),
	}
	c.client.locker.retention = d.options.Retention
	d.mu.Lock()
	defer d.mu.Unlock()
	d.couriers[c] = true
	go c.endOpenEvents()
	c.tray.empty(func(m alert.Message) {
		<-c.recovered
		c.deliver(m)
	}, func(m alert.Message) {
		if m.Worker = d.options.Worker; permit.Held() {
			_ = c.client.Publish(permit.Context(), m)
		}
	})
	return c
}

// insist tries something, under the permit, until it succeeds or the permit is gone.
func (c *Courier) insist(try func(context.Context) error) error {
	return wait.Until(c.permit.Context(), retryPeriod, func() error {
		err := errNotHeld
		if c.permit.Held() {
			err = try(c.permit.Context())
		}
		if c.permit.Context().Err() == nil {
			c.outage.Report(err)
		}
		return err
	})
}

func (c *Courier) endOpenEvents() {
	defer close(c.recovered)
	var ends []alert.Message
	_ = c.insist(func(ctx context.Context) error {
		stream, err := c.client.findStream(ctx)
		if err == nil {
			ends, err = missingEnds(ctx, stream, c.camera)
		}
		return err
	})
	for _, end := range ends {
		c.deliver(end)
	}
}

func (c *Courier) deliver(m alert.Message) {
	m.Worker = c.depot.options.Worker
	_ = c.insist(func(ctx context.Context) error {
		err := c.client.reachable()
		if err == nil {
			m = c.client.Attach(ctx, m)
		}
		return err
	})
	msg, err := encode(m)
	if err != nil {
		c.client.log.Error("an alert cannot be encoded", "error", err)
		return
	}
	err = c.insist(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		// A retry inside the library would not ask for the permit again.
		_, err := c.client.js.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
		if errors.Is(err, jetstream.ErrNoStreamResponse) {
			_, _ = c.client.findStream(ctx) // it may have been deleted
		}
		return err
	})
	if err != nil {
		c.dropped++
	} else if stored := c.depot.options.Stored; stored != nil {
		c.depot.storing.Lock()
		defer c.depot.storing.Unlock()
		stored(m)
	}
}

// Send queues a message. It never waits, and must not be called after Close.
func (c *Courier) Send(m alert.Message) { c.tray.put(m) }

// Close waits until what is queued has been delivered, or the permit is gone.
func (c *Courier) Close() {
	c.tray.close()
	if <-c.recovered; c.dropped > 0 {
		c.client.log.Warn("messages were dropped, since the camera is no longer this worker's", "dropped", c.dropped)
	}
	c.depot.mu.Lock()
	defer c.depot.mu.Unlock()
	delete(c.depot.couriers, c)
}
