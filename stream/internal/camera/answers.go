package camera

import (
	"sync/atomic"

	"github.com/oddcam/oddcam/stream/capture"
)

// answers holds what a source's idle frames have said. The producer writes it, and the
// camera reads it.
type answers struct {
	// idle says that one has come on the present connection, and polled that the source gives
	// one picture a request.
	idle, polled atomic.Bool
	// seen is the digest of the latest picture, which is no new one on the next connection either.
	seen atomic.Uint64
}

func (a *answers) note(f *capture.Frame) {
	a.seen.Store(f.Digest)
	a.polled.Store(f.Digest != 0)
	a.idle.Store(true)
}

// isPolling reports whether the latest request for a picture was answered.
func (a *answers) isPolling() bool { return a.idle.Load() && a.polled.Load() }
