package bus

import (
	"context"

	"github.com/nats-io/nats.go"
)

// An Archive is where a process's messages end up: an [Outbox] or a [Depot].
type Archive interface {
	// Conns returns a connection to each server that subscribers use.
	Conns() []*nats.Conn
	// Connected reports whether a message could be delivered now.
	Connected() bool
	// Unsent returns how many messages wait to be.
	Unsent() int64
	// Timeline returns the stored events.
	Timeline(context.Context) (*Timeline, error)
	// Fetch returns a piece of their evidence.
	Fetch(ctx context.Context, name string) ([]byte, error)
}
