package render

import (
	"runtime"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// idleFor is how long a renderer waits for more work. An event's messages come in a row, and then none for hours.
const idleFor = 20 * time.Second

// Each of the reencoders is confined to the folder of one order.
var renderers, reencoders = newPool(idleFor), newPool(0)

func newPool(idleFor time.Duration) *child.Pool[order, Found] {
	return child.NewPool[order, Found](evidenceRole, min(max(runtime.GOMAXPROCS(0), 2), 4), idleFor, encoderOptions)
}

// An order asks a renderer for a clip of some packets, or for a snapshot: of the frame that shows
// the search's things or, if it has none, of the last.
type order struct {
	Packets *packets.Excerpt
	Clip    bool
	Search
	// Scratch is a folder in which to encode the clip anew.
	Scratch string
}

// StopIdle ends the renderers that wait for work, which would otherwise end just after this process.
func StopIdle() { renderers.StopIdle() }

// Reach has only the folder to work in.
func (o order) Reach() child.Reach { return child.Reach{Writable: []string{o.Scratch}} }

// startsOpen reports whether H.264 starts at a key frame that is no IDR. The frames that follow then
// name some from before it, so no copy is a sound file. H.265 has a way to say so, and needs no help.
func startsOpen(e *packets.Excerpt) bool {
	if e.Format.Codec != "h264" {
		return false
	}
	var units h264.AnnexB
	unmarshal := units.Unmarshal
	if len(e.Format.Extradata) > 0 && e.Format.Extradata[0] == 1 { // as an MP4 has it
		unmarshal = (*h264.AVCC)(&units).Unmarshal
	}
	return unmarshal(e.Packets[0].Data) == nil && !h264.IsRandomAccess(units)
}
