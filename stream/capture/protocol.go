package capture

import (
	"image"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// pipeSize is what the decoder's pipe is asked to hold, in bytes. Each time it fills,
// both processes must be woken, which costs more than decoding a small frame.
const pipeSize = 512 << 10

// A request asks the child to decode one source. One with no location only changes its wishes.
type request struct {
	// Confine comes first, and alone.
	Confine  *child.Reach
	Location string
	Settings Settings
	// Stills are read by the parent, since a time zone cannot be sent.
	Stills archive.Stills
	// Grid to Seen are the [Options].
	Grid                 core.Grid
	FPS                  float64
	From, Until          time.Duration
	KeyFramesEach        time.Duration
	PicturePixels        int
	EveryFrame, Measures bool
	Seen                 uint64
	// Packets asks for the source's own. PacketsOnly asks for nothing else.
	Packets, PacketsOnly bool
	Wishes               wishes
}

// wishes are the options that may change while a source is read.
type wishes struct{ Looking, Batched, Details bool }

func (o Options) wishes() wishes {
	isSet := func(wish *atomic.Bool) bool { return wish != nil && wish.Load() }
	return wishes{isSet(o.Looking), isSet(o.Batched), isSet(o.Details)}
}

// A reply is the child's next frame, followed by its pixels and its pictures, or the end.
type reply struct {
	// Number to Bursts are the [Frame]'s.
	Number, Total, Skipped int
	Time, Period, Cost     time.Duration
	Created                time.Time
	Size                   image.Point
	Grid                   core.Grid
	Damage                 string
	Still, Idle            bool
	Digest                 uint64
	Unreadable, Bursts     bool

	Pixels                  int
	PictureSize, DetailSize image.Point
	// Packets are those read since the last reply, and Shown is the serial of this frame's
	// own. Format comes with the first.
	Format  *packets.Format
	Packets []packets.Packet
	Shown   int64

	End     bool
	Failure string
	// Damaged says that the failure came after sound frames.
	Damaged, WrongLogin bool
}

func (r *reply) frame() Frame {
	return Frame{
		Number: r.Number, Created: r.Created, Total: r.Total, Skipped: r.Skipped, Time: r.Time, Period: r.Period,
		Cost: r.Cost, Size: r.Size, Grid: r.Grid,
		Damage: r.Damage, Unreadable: r.Unreadable, Bursts: r.Bursts, Still: r.Still, Idle: r.Idle, Digest: r.Digest,
	}
}
