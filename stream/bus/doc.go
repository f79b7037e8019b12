// Package bus carries messages and their evidence over NATS.
//
// A [Client] talks to a server. An [Outbox] makes delivery survive an outage or
// a crash: it stores each message in an embedded JetStream server, which either
// forwards it to another server or serves the subscribers itself.
package bus

import "time"

const (
	// StreamName is the stream that is created if none takes oddcam's subjects.
	StreamName = "ODDCAM"

	// DefaultAddress is where the embedded server listens.
	DefaultAddress = "127.0.0.1:4222"

	requestTimeout, objectTimeout = 3 * time.Second, 15 * time.Second
)

// durableSubjects are those that JetStream keeps.
var durableSubjects = []string{"oddcam.*.anomaly.*", "oddcam.*.status"}
