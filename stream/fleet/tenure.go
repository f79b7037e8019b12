package fleet

import (
	"context"
	"sync/atomic"
	"time"
)

// A Tenure is one worker's turn with one camera. It is the camera's permit to
// publish, and the store for its files.
type Tenure struct {
	Camera     string
	Definition []byte

	lease *lease
	state files
	// term is the lease's when the claim was last written.
	term atomic.Uint64
	// These are the revisions of its definition, and of that write.
	defined, claimed uint64

	// watching ends when the camera is to stop, and permit when it may do no more.
	watching, permit context.Context
	stop, revoke     context.CancelFunc
	over             atomic.Bool
}

// Held reports whether it is certain that no other worker has the camera. When it
// is not, it may become so again.
func (t *Tenure) Held() bool { return t.permit.Err() == nil && t.term.Load() == t.lease.term() }

// Context ends when the camera is no longer this worker's.
func (t *Tenure) Context() context.Context { return t.permit }

// windUp asks the camera to stop, and lets it save and send its last.
func (t *Tenure) windUp() {
	if t.watching.Err() == nil {
		t.stop()
		time.AfterFunc(handover, t.revoke)
	}
}
