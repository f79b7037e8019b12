// Package bus publishes oddcam's messages and their evidence to NATS, and holds the
// settings for that. Package subscribe reads them.
package bus

import (
	"time"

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

// A Remote says how to reach a NATS server.
type Remote struct {
	// URL may list several servers, with commas, and may hold a login.
	URL string
	// Credentials is the path of a .creds file.
	Credentials string
	Token       string
	// CA, Cert and Key are paths of PEM files: the authority to trust, and our own pair.
	CA, Cert, Key string
}

// String returns the URL without any login.
func (r Remote) String() string { return natsconn.Remote(r).String() }

// A Hub is a server that the embedded one joins as a leaf node.
type Hub struct {
	// URL is that of the hub's port for leaf nodes. It may list several, with commas, and may hold a login.
	URL string
	// Domain is that of the hub's JetStream.
	Domain string
}

// Retention bounds the evidence that is kept. The oldest goes first.
type Retention struct {
	Age time.Duration
	MiB int64
}

// Validate reports why r would not keep even one event.
func (r Retention) Validate() error { return evidence.Retention(r).Validate() }

// DefaultRetention is what a zero [Retention] stands for.
func DefaultRetention() Retention { return Retention(evidence.DefaultRetention()) }
