// Package cue defines what the detector asks of each kind of evidence.
package cue

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	// Interval is the usual stream time between frames.
	Interval = 100 * time.Millisecond
	// ConfirmAfter is how long blocks must be flagged before they start an event.
	ConfirmAfter = 300 * time.Millisecond
	// OccasionGap is how far apart two sightings are before they count as two occasions.
	OccasionGap = time.Hour
)

// A Cue learns one way in which a view is usual, and says where a frame departs
// from it.
type Cue interface {
	section.Part
	// Tail describes the strengths that ordinary footage gives. It is nil until
	// the cue has learned enough to be believed.
	Tail() *rarity.Tail
	// Score returns the blocks that have some strength, valid until the next call.
	Score(f *Frame) []Block
	// Learn takes in the frame that was just scored. The boxes enclose events,
	// which should not become usual.
	Learn(f *Frame, events []image.Rectangle) error
	// Interrupt says that the next frame does not follow on from the last.
	Interrupt()
}

// A Markable cue can be told that an event was normal. The motion cue is told by the
// event's movement instead.
type Markable interface {
	// Keep notes what is unusual about the frame that was just scored, which was flagged.
	// If it is the first for a while, what was kept before is dropped.
	Keep(first bool)
	// Kept encodes that, with a version.
	Kept() []byte
	// Trust replaces the kept events that count as normal. It passes over any that it
	// cannot read.
	Trust(kept [][]byte)
}

// A Frame is a usable picture, with what was measured of it.
type Frame struct {
	// Pix is the picture, with any shake undone, and Background the empty scene.
	Pix, Background []uint8
	// Focus is how sharp the background is, up to 1.
	Focus float32
	// Foreground is how far each cell stands out from the background, in grey levels
	// beyond noise, as a mean over its pixels.
	Foreground []float32
	// Elapsed is the time since the frame before.
	Elapsed time.Duration
	// Age is how long the view has been known. It counts the footage and, where the
	// clock shows them, the gaps in it.
	Age time.Duration
	// Clock is when the frame was filmed, in the camera's time zone, or zero.
	Clock time.Time
	// Observations are of the blocks that move or have overstayed, in the order of
	// their cells.
	Observations []flow.Observation
	// Coarse holds those of the foreground.Reduced layer, in its own cells and pixels.
	Coarse []flow.Observation
}

// A Block says how far one cell stands out, on its cue's own scale.
type Block struct {
	Cell     int
	Strength float32
	Cause    Cause
	// LogSpeedRatio is the logarithm of its speed over the usual speed there.
	LogSpeedRatio float32
}

// A Cause is the way in which a block is unusual.
type Cause uint8

// The causes. Package detect describes them.
const (
	TooFast Cause = iota
	UnusualPlace
	WrongDirection
	UnusualShape
	StaysTooLong
	CrowdScatter
	UnusualScene
	UnusualTime
	Armed
	// Causes is their number.
	Causes
)
