package detect

import "github.com/oddcam/oddcam/model/detect/internal/sense/health"

// A State says what a detector is doing, or why it cannot.
type State string

// The states of a detector.
const (
	Learning State = "learning"
	Watching State = "watching"
	// Covered: the picture has almost no detail, or all of it is ignored.
	Covered State = State(health.Covered)
	// Frozen: the same picture keeps coming.
	Frozen State = State(health.Frozen)
	// Moved: the picture is of another view. The detector learns it afresh,
	// unless it is one that it left before.
	Moved State = State(health.Moved)
	// Corrupt: the decoder has lately complained of many frames.
	Corrupt State = State(health.Corrupt)
)

func (d *Detector) state() State {
	switch {
	case d.health.Fault != "":
		return State(d.health.Fault)
	case !d.warm():
		return Learning
	}
	return Watching
}

// warm reports whether the warm-up is over.
func (d *Detector) warm() bool { return d.Progress() >= 1 }
