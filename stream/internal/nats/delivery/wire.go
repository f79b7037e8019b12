package delivery

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

func encode(subject string, m alert.Message) (*nats.Msg, error) {
	data, err := json.Marshal(m)
	header := nats.Header{"Content-Type": {alert.ContentType}, jetstream.MsgIDHeader: {m.ID}}
	return &nats.Msg{Subject: subject, Header: header, Data: data}, err
}

// Broadcast sends a message to the subscribers of the moment, and waits for nothing.
func Broadcast(conn *natsconn.Conn, m alert.Message) error {
	msg, err := encode(m.Subject(), m)
	if err != nil {
		return err
	}
	return conn.PublishMsg(msg)
}

// PublishStored sends a message once, and returns its sequence number when a stream has it.
func PublishStored(ctx context.Context, conn *natsconn.Conn, subject string, m alert.Message) (uint64, error) {
	msg, err := encode(subject, m)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, natsconn.RequestTimeout)
	defer cancel()
	// A retry inside the library would not look at the fence again.
	ack, err := conn.JS.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// publishLive sends a message, and waits until the server has taken or refused it.
func publishLive(ctx context.Context, conn *natsconn.Conn, m alert.Message) error {
	earlier := conn.LastError()
	if err := Broadcast(conn, m); err != nil {
		return err
	}
	if err := flush(ctx, conn); err != nil {
		return err
	}
	// A refusal comes before the answer to the flush. Each is a new error value.
	latest := conn.LastError()
	if !errors.Is(latest, earlier) && natsconn.DeniedSubject(latest) == m.Subject() {
		return latest
	}
	return nil
}

func flush(ctx context.Context, conn *natsconn.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, natsconn.RequestTimeout)
	defer cancel()
	return conn.FlushWithContext(ctx)
}
