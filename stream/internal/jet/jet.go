// Package jet creates what a fleet keeps in JetStream.
package jet

import (
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// errNotClustered is a single server's answer to a wish for replicas.
var errNotClustered = &jetstream.APIError{ErrorCode: 10074}

// Replicated creates something with three copies, or with one on a single server.
// A cluster that is short of servers gives an error, never fewer copies.
func Replicated[T any](create func(replicas int) (T, error)) (T, error) {
	created, err := create(3)
	if errors.Is(err, errNotClustered) {
		return create(1)
	}
	return created, err
}
