package render

import (
	"runtime"
	"time"

	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// idleFor is how long a renderer waits for more work. An event's messages come in a row, and then none for hours.
const idleFor = 20 * time.Second

var renderers = child.NewPool[order, Found](
	evidenceRole, min(max(runtime.GOMAXPROCS(0), 2), 4), idleFor, encoderOptions)

// An order asks a renderer for a clip of some packets, or for a snapshot: of the frame that shows
// the search's things or, if it has none, of the last.
type order struct {
	Packets *packets.Excerpt
	Clip    bool
	Search
	// Scratch is a folder to work in, if the disk has room for one.
	Scratch string
}

// StopIdle ends the renderers that wait for work, which would otherwise end just after this process.
func StopIdle() { renderers.StopIdle() }
