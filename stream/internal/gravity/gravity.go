// Package gravity says which of two events is the more serious, so that nothing which
// a lesser one has set off, such as a cooldown or a mute, keeps the greater from its owner.
package gravity

import (
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

// A thing is much larger than another, or much more unusual, from these ratios.
const muchLarger, muchRarer = 2.5, 3

// A Gravity is how serious an event is. It is stored as JSON.
type Gravity struct {
	Armed  bool    `json:"armed,omitempty"`
	Animal bool    `json:"animal,omitempty"`
	Size   float32 `json:"size"`
	Score  float32 `json:"score"`
}

// Of returns that of an event as it stands.
func Of(a alert.Anomaly) Gravity { return Gravity{IsArmed(a), a.IsSmallAnimal(), a.Size, a.Score} }

// IsArmed reports whether arming has raised an event.
func IsArmed(a alert.Anomaly) bool { return a.Reason.Kind == string(detect.Armed) }

// Rank is lowest for a small animal, and highest for any other intruder.
func (g Gravity) Rank() int {
	switch {
	case g.Animal:
		return -1
	case g.Armed:
		return 1
	}
	return 0
}

// Exceeds reports whether one is plainly the more serious.
func (g Gravity) Exceeds(other Gravity) bool {
	if g.Rank() != other.Rank() {
		return g.Rank() > other.Rank()
	}
	return g.Size > muchLarger*other.Size || g.Score > muchRarer*other.Score
}
