package capture

import (
	"fmt"
	"image"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// MaxPixels is the size of the largest frame that is decoded: 8K video fits.
const MaxPixels = 36_000_000

// BatchTime is how long a frame may wait for others, with [Options.Batched].
const BatchTime = 350 * time.Millisecond

// A Frame is one frame of a source.
type Frame struct {
	// Number counts from 1, and includes skipped and unreadable frames.
	// A folder's frames keep the numbers in their names, so some may be passed over.
	Number int
	// First says that no frame came before it.
	First bool
	// Time is the frame's place in the stream.
	Time time.Duration
	// Filmed is its time of day in a replay, which the pipeline fills in.
	Filmed time.Time
	// Period is about the time between the source's frames.
	Period time.Duration
	// Still says that the frame is one of a folder of [archive.Stills], at the time in its name.
	Still bool
	// Total is the number of frames that a recording claims to have, or zero.
	Total int
	// Skipped counts a camera's frames that were not decoded just before it, since decoding had fallen behind.
	Skipped int
	// Created is when a video file says that it was made, or zero. It comes with the first frame.
	Created time.Time

	// Size is that of the source's picture, and Pix is that picture in grey,
	// scaled to Grid. Pix is empty for a frame that is skipped or unreadable.
	Size image.Point
	Grid core.Grid
	Pix  []uint8
	// Picture comes with Pix if it was asked for. It stays valid.
	Picture *render.Picture
	// Detail is the picture at the source's size, up to full HD, if [Options.Details] asked for it. It stays valid.
	Detail *render.Picture
	// Cost is the decoder's CPU time for Pix and for the frames skipped before it.
	Cost time.Duration

	// Damage is what the decoder found wrong with this frame, if anything. A
	// picture also carries that of the frames skipped before it.
	Damage string
	// Unreadable says that the damage left no picture at all.
	Unreadable bool

	// Idle marks what is no frame, but a sign of life from a camera whose next picture may be
	// long in coming. A URL that gives one picture a request sends one after each, with that
	// picture's Digest.
	Idle   bool
	Digest uint64
	// Bursts says that the source comes in segments, so that its frames may stop for many seconds.
	Bursts bool
	// Packet is the frame's place among the source's latest packets, if [Options.Packets]
	// asked for them and the source has any. It is for oddcam's own evidence.
	Packet packets.Cursor
}

// Options say how to deliver a source's frames.
type Options struct {
	// Grid is the size to scale to. The default suits the first frame.
	Grid core.Grid
	// FPS, if positive, replaces the source's own timing. A folder of numbered frames
	// has none, and is taken for 10 frames a second.
	FPS float64
	// TimeZone is that of the times in the names of [archive.Stills]. The default is the local one.
	TimeZone *time.Location
	// From and Until, if positive, bound the frames of a recording by their time. Their numbers
	// are then of no use.
	From, Until time.Duration
	// PicturePixels, if positive, asks for pictures of at most that many pixels. A small one keeps
	// its size, and [render.Shot.LeastPixels] can enlarge it when it is drawn.
	PicturePixels int
	// KeyFramesEach, if positive, decodes only a video file's key frames, and of those about one in so long.
	KeyFramesEach time.Duration
	// EveryFrame skips none.
	EveryFrame bool
	// Seen is the [Frame.Digest] of a picture that is not to be yielded again.
	Seen uint64
	// Packets keeps the source's latest packets. If clips can be cut from those, frames have
	// a picture only now and then, and while Looking is true.
	Packets bool
	Looking *atomic.Bool
	// Details, while true, has a frame come with its Detail each [detect.DetailPeriod].
	Details *atomic.Bool
	// Batched, while true, lets a camera's frames wait up to [BatchTime], to come several
	// at a time. Waking for each frame can cost more than judging it.
	Batched *atomic.Bool
	// PacketsOnly decodes nothing but the first frame, and yields no pixels.
	PacketsOnly bool
	// Measures is for [Decoder.Measure].
	Measures bool
}

// ForDetector returns the frame as a detector takes it, with no clock.
func (f *Frame) ForDetector() detect.Frame {
	frame := detect.Frame{Pix: f.Pix, Number: f.Number, Time: f.Time, Damaged: f.Damage != ""}
	if f.Detail != nil {
		frame.Detail = f.Detail.YCbCr()
	}
	return frame
}

// A DamageError ends a source whose earlier frames were sound.
type DamageError struct {
	Source Source
	Cause  string
}

func (e *DamageError) Error() string { return fmt.Sprintf("%s: %s", e.Source, e.Cause) }

func checkSize(width, height int) error {
	if float64(width)*float64(height) > MaxPixels {
		return fmt.Errorf("a frame of %d×%d is over the limit of %d megapixels", width, height, MaxPixels/1_000_000)
	}
	return nil
}

func period(fps float64) time.Duration { return time.Duration(float64(time.Second) / fps) }
