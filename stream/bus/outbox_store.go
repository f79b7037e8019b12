package bus

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
)

func (o *Outbox) store(m alert.Message) {
	if o.stream != nil {
		m = o.local.Attach(context.Background(), m)
	}
	msg, err := encode(m)
	if err != nil {
		o.options.Log.Error("an alert cannot be encoded", "error", err)
		return
	}
	if !o.tryToStore(msg) && (o.stream == nil || o.audience != o.local) {
		// A full disk must not silence the cameras. The embedded server's own
		// subscribers have already heard the attempt to store.
		o.sendLive(m)
	}
	if o.options.Stored != nil {
		o.options.Stored(m)
	}
}

func (o *Outbox) tryToStore(msg *nats.Msg) bool {
	if o.stream == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	ack, err := o.local.js.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
	if o.storeTrouble.Report(err); err == nil && o.forwarder != nil {
		o.forwarder.stored(ack.Sequence, o.options.Capacity)
	}
	return err == nil
}

func (o *Outbox) sendLive(m alert.Message) {
	if m.Anomaly != nil { // its evidence has not been forwarded
		m.Anomaly = new(*m.Anomaly)
		m.Anomaly.Evidence = alert.Evidence{}
	}
	msg, err := encode(m)
	if err == nil && o.audience == o.local {
		err = o.local.conn.PublishMsg(msg)
	} else if err == nil {
		err = o.audience.deliver(context.Background(), msg)
	}
	if err != nil {
		o.options.Log.Error("an alert is lost: it can be neither stored nor sent", "subject", msg.Subject, "error", err)
	}
}
