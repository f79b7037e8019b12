// Package bus publishes oddcam's messages and their evidence to NATS, and holds the
// settings for that. Package subscribe reads them.
package bus

import (
	"github.com/oddcam/oddcam/stream/internal/broker"
	"github.com/oddcam/oddcam/stream/internal/evidence"
	"github.com/oddcam/oddcam/stream/internal/jet"
	"github.com/oddcam/oddcam/stream/internal/natsconn"
	"github.com/oddcam/oddcam/stream/internal/natsserver"
)

const (
	// StreamName is the stream that is created if none takes oddcam's subjects.
	StreamName = jet.StreamName
	// EvidenceBucket is the Object Store bucket that evidence goes to.
	EvidenceBucket = evidence.Bucket
	// DefaultAddress is where the embedded server listens.
	DefaultAddress = broker.DefaultAddress
	// DefaultHubDomain is the JetStream domain of a hub that names none.
	DefaultHubDomain = natsserver.DefaultHubDomain
)

type (
	// A Remote says how to reach a NATS server. It is also package subscribe's.
	Remote = natsconn.Remote
	// A Hub is a server that the embedded one joins as a leaf node: the URL of its port
	// for leaf nodes, and the Domain of its JetStream.
	Hub = natsserver.Hub
	// Retention bounds the evidence that is kept, by Age and in MiB. The oldest goes first.
	Retention = evidence.Retention
)

// DefaultRetention is what a zero [Retention] stands for.
func DefaultRetention() Retention { return evidence.DefaultRetention() }
