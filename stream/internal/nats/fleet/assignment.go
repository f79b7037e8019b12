package fleet

import (
	"context"
	"sync/atomic"
	"time"
)

// An Assignment is one worker's turn with one camera. It is the fence on the camera's
// messages, and the store for its files.
type Assignment struct {
	Camera     string
	Definition []byte

	lease *lease
	state files
	// term is the lease's when the claim was last written.
	term atomic.Uint64
	// defined is the revision of the camera's definition, and claimed that of its claim.
	defined, claimed uint64

	// watching ends when the camera is to stop, and permit when it may do no more.
	watching, permit context.Context
	stop, revoke     context.CancelFunc
	over             atomic.Bool
}

// Held reports whether it is certain that no other worker has the camera. When it
// is not, it may become so again.
func (a *Assignment) Held() bool { return a.permit.Err() == nil && a.term.Load() == a.lease.term() }

// Context ends when the camera is no longer this worker's.
func (a *Assignment) Context() context.Context { return a.permit }

// handOver asks the camera to stop, and gives it time to save its model and send its last messages.
func (a *Assignment) handOver() {
	if a.watching.Err() == nil {
		a.stop()
		time.AfterFunc(handover, a.revoke)
	}
}
