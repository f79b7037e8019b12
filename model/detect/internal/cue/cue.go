// Package cue defines what the detector asks of each kind of evidence. A cue only measures:
// package memory says what is usual, and package event groups what is not.
package cue

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/errand"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// ErrRefit marks the failure of a refit, after which the last fit stays in use.
var ErrRefit = errors.New("refit")

// A Cue reads one kind of evidence from each frame.
type Cue interface {
	Spec() Spec
	// Read returns what the frame shows, valid until the next call. The caller may change it.
	Read(f *Frame) []Reading
}

// A Spec says how a cue's readings are to be judged.
type Spec struct {
	// Name is stored, and shown in a camera's status.
	Name string
	// Measures are what it reads. With none, a value is a score as it stands.
	Measures []memory.Measure
	// Moving says that it has nothing to read on a slow camera.
	Moving bool
	// Networked says that it has nothing to read without a network.
	Networked bool
	// Witness names an earlier cue that sees the same things and is fooled by others. This one's peak is
	// then the geometric mean of both.
	Witness string
	// Guards says that it also reads the frames that no other cue can.
	Guards bool
	// Filtered says that moving light and things on the lens would fool it.
	Filtered bool
	// Hold, if positive, is the share of the threshold at which a reading still belongs to
	// an event that is open there. So a strength that wavers gives one event.
	Hold float32
}

// A Frame is what the cues read.
type Frame struct {
	*sense.Frame
	// Armed marks the cells where any movement is an event, and is nil if there are none.
	// Intruded says that such an event is open, and Blinded that the camera has just lost its view.
	Armed             []bool
	Intruded, Blinded bool
	// Excused marks the cells at something that a cue has known for one that was marked normal,
	// for the cues after it. It is nil if there are none.
	Excused []bool
	// Network is nil if there is none. Live says that a frame must not wait for it.
	Network Network
	Live    bool
	// People has the cells of each that the network has just seen stir.
	People []image.Rectangle
}

// Patience returns how long the frame may wait for the network. A slow camera's next is too far off for the answer.
func (f *Frame) Patience() time.Duration {
	switch {
	case !f.Live:
		return errand.Forever
	case f.Slow:
		return 200 * time.Millisecond
	}
	return 0
}

// A Network is as package detect describes it.
type Network interface {
	Name() string
	Vectors(picture *image.Gray, input image.Point) ([]uint8, error)
	Things(square *image.RGBA, mayYield bool) ([]Thing, error)
}

// A Thing is what a network has found in a picture.
type Thing struct {
	Label string
	// Score is from 0 to 1.
	Score float32
	Box   image.Rectangle
}

// A Reading is the value of one measure over some cells.
type Reading struct {
	// Cells are columns and rows, and Cell is the one in their middle.
	Cells image.Rectangle
	Cell  int
	// Measure is an index into the cue's.
	Measure int
	Value   float32
	Cause   *event.Cause
	// LogSpeed is the logarithm of a speed over the usual one there. If it is zero, the value
	// over its own usual stands for that.
	LogSpeed float32
	// Stay, if positive, is how long ago something came or went.
	Stay time.Duration
}

// A Learner is a cue that has a dictionary to keep.
type Learner interface {
	section.Part
	// Learn takes in the frame that was just read. The boxes enclose events, which
	// should not become usual.
	Learn(f *Frame, events []image.Rectangle) error
}

// A Follower is a cue that follows things from frame to frame.
type Follower interface {
	// Interrupt says that the next frame does not follow on from the last.
	Interrupt()
}

// A Markable cue takes what was marked normal into its dictionary, and so measures less of it.
// For any other cue, the memory allows more where the event was.
type Markable interface {
	// Keep returns what the cue needs of an event, beside its movement.
	Keep() []byte
	// Trust replaces the marks. It passes over any that it cannot read.
	Trust(marks []Mark)
}

// A Seeker learns from events too, and so would come to measure less of what a person has asked for.
type Seeker interface {
	// Describe returns what it sees among some cells: now, or else at the strangest of the latest moments.
	Describe(cells image.Rectangle, isNow bool) []byte
	// Seek replaces the descriptions of what must not become usual. It passes over any that it cannot read.
	Seek(descriptions [][]byte)
}

// A Mark is an event that a person has called normal.
type Mark struct {
	Movement *flow.Segment
	// Kept is empty unless the cue flagged the event.
	Kept []byte
}

// A Fitter is the cue that is fitted to a sample of footage. Its first fit ends the warm-up.
type Fitter interface {
	// Schedule sets when it fits. Live lets a slow fit take effect late.
	Schedule(warmup, period time.Duration, live bool)
	// Progress returns how much of the warm-up is done. It is 1 once there is a fit.
	Progress() float64
	// Refit fits the sample at once, and Purge removes the most unusual part of it.
	Refit(ctx context.Context) error
	Purge(ctx context.Context) error
	// Refits counts the fits that have taken effect.
	Refits() int
	// Habits returns the traffic at each cell, as a share of the most, and the usual
	// speed there in pixels a second. Both are nil before the first fit.
	Habits() (traffic, speeds []float32)
	// Close stops any fit that is running.
	Close()
}
