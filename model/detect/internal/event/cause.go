package event

import (
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

// ConfirmAfter is how long blocks must be flagged before they start an event, in video.
const ConfirmAfter = 300 * time.Millisecond

// A Cause is one way to be unusual, with how its events are grouped and timed. The cues
// declare them.
type Cause struct {
	Name  string
	Group *Group
	// Precedence lets a cause that says more name an event, however little of it that has flagged.
	Precedence int
	// Patience is how long an event waits for more flagged blocks.
	Patience time.Duration
	// Settles, if positive, is the stay after which a change is for good. For a day, it then
	// accounts for what a cause of less precedence finds there.
	Settles time.Duration
	// Everywhere says that its event takes in all of its group, wherever that is.
	Everywhere bool
	// Intrusion says that it is found only where the camera is armed, starts an event at once and is
	// never muted. Nothing is learned while it lasts. Blinds says that it hides the view.
	Intrusion, Blinds bool
	// Unnamed says that there is no thing to be seen.
	Unnamed bool
	// Crowd, if not nil, is what it becomes when many separate things have it at once.
	Crowd *Cause
}

// confirmAfter returns how long blocks must be flagged before they start an event.
func (c *Cause) confirmAfter(f *sense.Frame) time.Duration {
	switch {
	case f.Slow || c.Intrusion:
		return 0
	case f.Patched:
		return 3 * ConfirmAfter // what a decoder has guessed jumps about for a moment
	}
	return ConfirmAfter
}

// A Group is the causes that can share an event.
type Group struct {
	// Index numbers the [Groups]. The first is of things that pass, and alone has its movement kept.
	Index int
	// Flagged blocks join an event that is within Reach cells, and Drift more for each second
	// that it has gone unseen. With no drift it is of things that stand, not of their movement.
	Reach, Drift int
	// Stands says that it is of things that stay, and Untimely of activity at a quiet hour.
	Stands, Untimely bool
}

// margin is how far round an event, in cells, the same thing may be.
func (g *Group) margin() int { return min(g.Reach, g.Drift) / 2 }

// Wait returns the patience on a camera with some period between its frames. A slow one may miss a frame.
func (c *Cause) Wait(period time.Duration) time.Duration { return max(c.Patience, period*3/2) }
