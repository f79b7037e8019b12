package capture

import (
	"fmt"
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
)

// MaxPixels is the size of the largest frame that is decoded: 8K video fits.
const MaxPixels = 36_000_000

// A Frame is one frame of a source.
type Frame struct {
	// Number counts from 1, and includes skipped and unreadable frames.
	Number int
	// Time is the frame's place in the stream.
	Time time.Duration
	// Period is about the time between the source's frames.
	Period time.Duration
	// Total is the number of frames that a recording claims to have, or zero.
	Total int

	// Size is that of the source's picture, and Pix is that picture in grey,
	// scaled to Grid. Pix is empty for a frame that is skipped or unreadable.
	Size image.Point
	Grid core.Grid
	Pix  []uint8
	// Picture comes with Pix if it was asked for. It stays valid.
	Picture *Picture
	// Cost is the decoder's CPU time for Pix and for the frames skipped before it.
	Cost time.Duration

	// Damage is what the decoder found wrong with this frame, if anything. A
	// picture also carries that of the frames skipped before it.
	Damage string
	// Unreadable says that the damage left no picture at all.
	Unreadable bool
}

// Options say how to deliver a source's frames.
type Options struct {
	// Grid is the size to scale to. The default suits the first frame.
	Grid core.Grid
	// FPS, if positive, replaces the source's own timing. A folder of frames
	// has none, and is taken for 10 frames a second.
	FPS float64
	// PicturePixels, if positive, asks for pictures of at most that many pixels.
	PicturePixels int
	// Unenlarged leaves a small picture at its size, since few are ever drawn.
	// [Shot.LeastPixels] can enlarge those.
	Unenlarged bool
	// EveryFrame skips none, and enlarges no picture.
	EveryFrame bool
}

// A DamageError ends a source whose earlier frames were sound.
type DamageError struct {
	Source Source
	Cause  string
}

func (e *DamageError) Error() string { return fmt.Sprintf("%s: %s", e.Source, e.Cause) }

// A request asks the child to decode one source.
type request struct {
	Location string
	Options  Options
}

// A reply is the child's next frame, followed by its pixels and its picture, or the end.
type reply struct {
	Frame       Frame
	Pixels      int
	PictureSize image.Point
	End         bool
	Failure     string
	// Damaged says that the failure came after sound frames.
	Damaged bool
}

func checkSize(width, height int) error {
	if float64(width)*float64(height) > MaxPixels {
		return fmt.Errorf("a frame of %d×%d is over the limit of %d megapixels", width, height, MaxPixels/1_000_000)
	}
	return nil
}

func period(fps float64) time.Duration { return time.Duration(float64(time.Second) / fps) }
