// Package outbox is the only way by which messages leave oddcam. A [Sender] takes each
// through the same steps:
//
//	queue        in memory and bounded, so that a camera never waits
//	spool        on disk, so that the message outlasts an outage and a crash
//	fence        a fleet's lease, so that a camera has one sender at a time
//	destination  NATS, through a publisher
//
// A [Broker] plugs them in. The ways of running oddcam differ only in which:
//
//	                 spool  fence  destination
//	a single box     yes    no     none: subscribers read the spool's own server
//	--nats, a site   yes    no     the server, or the hub
//	a fleet          no     yes    the fleet's servers
//	replay --nats    no     no     the server
//
// A message is acknowledged once the spool has it or, failing that, the destination. From
// then on it is delivered at least once, and each camera's in order.
package outbox

import (
	"context"
	"errors"

	"github.com/oddcam/oddcam/stream/alert"
)

// A spool keeps messages until a destination has them. It is safe for concurrent use.
type spool interface {
	// Append stores a message, and returns it with the names of its evidence. It fails
	// at once while the disk is known to be full.
	Append(ctx context.Context, m alert.Message) (alert.Message, error)
	// Bypassed is told of a message that was delivered because Append had failed.
	Bypassed(m alert.Message)

	// Backlog returns how many messages wait to be sent, and can be read.
	Backlog() int64
	// Oldest returns the first of the backlog, with its evidence attached.
	Oldest(ctx context.Context) (alert.Message, error)
	// Advance takes the message that Oldest returned off the backlog. Stored is false if
	// it was only sent to the subscribers of the moment.
	Advance(stored bool)
	// Rewind returns the messages that were sent but not stored to the backlog.
	Rewind()

	// Hold sets the message that Oldest returned aside, with all that follow of its camera.
	Hold(camera string)
	// Held returns how many messages of each camera are set aside.
	Held() map[string]int64
	// Release makes one attempt to send the oldest message of such a camera. With none left, its hold ends.
	Release(ctx context.Context, camera string, send func(alert.Message) error) error
}

// errNoBacklog means that a spool has nothing to send.
var errNoBacklog = errors.New("no alert is waiting")

// errCameraRefused means that a destination works, but does not take one camera's messages.
var errCameraRefused = errors.New("the server does not take this camera's alerts")

// A Fence is the right to publish for a camera.
type Fence interface {
	// Held reports whether the right is certain at this moment. It may become so again.
	Held() bool
	// Context ends when the right is gone for good.
	Context() context.Context
}

// A destination takes messages. Its methods are called one at a time and in this order,
// and after an error from the first again.
type destination interface {
	// Check returns an error during an outage. Otherwise it reports whether messages
	// will be stored, or only reach the subscribers of the moment.
	Check(ctx context.Context) (stores bool, _ error)
	// Prepare does the slow work, and returns the message as it is to be published.
	Prepare(ctx context.Context, m alert.Message) (alert.Message, error)
	// Publish sends the message at once, and waits for the answer.
	Publish(ctx context.Context, m alert.Message) error
}
