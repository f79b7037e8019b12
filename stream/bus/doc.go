// Package bus carries messages and their evidence over NATS.
//
// A [Client] talks to a server. An [Outbox] makes delivery survive an outage or
// a crash: it stores each message in an embedded JetStream server, which either
// forwards it to another server or serves the subscribers itself. A
// [Depot] is for the workers of a fleet, which store nothing themselves.
package bus

import "time"

const (
	// StreamName is the stream that is created if none takes oddcam's subjects.
	StreamName = "ODDCAM"

	// DefaultAddress is where the embedded server listens.
	DefaultAddress = "127.0.0.1:4222"

	requestTimeout, objectTimeout = 3 * time.Second, 15 * time.Second
	retryPeriod                   = 200 * time.Millisecond
)

// durableSubjects are those that JetStream keeps.
var durableSubjects = []string{"oddcam.*.anomaly.*", "oddcam.*.status"}
