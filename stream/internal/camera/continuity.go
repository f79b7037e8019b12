package camera

import (
	"errors"
	"fmt"
	"time"
)

const (
	// longestGap is the most time between two frames over which the detector measures movement.
	longestGap = 1500 * time.Millisecond
	// A camera keeps reconnecting once unstableAfter connections in a row have each ended
	// before briefConnection.
	unstableAfter   = 5
	briefConnection = 5 * time.Second
)

// continuity tells whether frames follow each other closely enough to be judged. A camera
// whose frames do not is as good as offline, though they keep coming.
type continuity struct {
	stream int
	// previous is the time in its stream of the last frame, and brief counts the connections.
	previous time.Duration
	brief    int
}

// check takes the next frame. It returns whether movement can be measured at it and, if
// that is more than a stream's first frame would explain, why not.
func (c *continuity) check(a *arrival, live bool) (measurable bool, cause error) {
	first, gap := a.stream != c.stream, a.Time-c.previous
	if first && live && c.stream != 0 {
		c.brief++
	}
	if a.Time >= briefConnection || (first && c.previous >= briefConnection) {
		c.brief = 0
	}
	c.stream, c.previous = a.stream, a.Time
	switch {
	case c.brief >= unstableAfter:
		return false, &SourceError{errors.New("the camera keeps reconnecting")}
	case first:
		return false, nil
	case gap > longestGap:
		return false, fmt.Errorf("%w: they must be at most %s apart", errTooSlow, longestGap)
	}
	return true, nil
}
