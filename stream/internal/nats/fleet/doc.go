// Package fleet shares cameras among workers. JetStream decides everything, in
// four buckets:
//
//   - ODDCAM_CAMERAS lists the cameras, each with a definition.
//   - ODDCAM_LEASES has a key for each worker. It expires unless it is renewed.
//   - ODDCAM_CLAIMS says which lease each camera hangs on. A claim is written only
//     when the camera moves, so the traffic grows with workers, not with cameras.
//   - ODDCAM_STATE, an Object Store, has the files that move with a camera.
//
// Three rules keep a camera from having two publishers. A worker publishes only
// until a deadline on its own clock, which falls before its lease can expire. A
// claim is taken from another only once a write has proved that lease gone. And a
// claim is only ever written against the revision that was read, which a worker
// whose lease has lapsed must do again for each of its cameras.
package fleet

import "time"

const (
	camerasBucket, leasesBucket, claimsBucket = "ODDCAM_CAMERAS", "ODDCAM_LEASES", "ODDCAM_CLAIMS"
	stateBucket                               = "ODDCAM_STATE"

	// A worker renews its lease, and looks at the fleet, once a period.
	period = time.Second
	// A lease expires after leaseLife. Its worker trusts it for less, to allow for
	// messages on their way, and for the servers' clocks to differ.
	leaseLife, leaseTrust = 6 * time.Second, 5 * time.Second
	// settling is how long a worker waits before it acts on who is missing or new.
	// After an outage, that lets the others come back for their own cameras.
	settling = 3 * time.Second
	// handover bounds the time that a camera has to save and send its last.
	handover = 8 * time.Second

	requestTimeout = 2 * time.Second
)
