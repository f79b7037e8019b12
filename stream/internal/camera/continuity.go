package camera

import (
	"errors"
	"time"
)

// A fast camera keeps reconnecting once unstableAfter connections in a row have each ended
// before briefConnection.
const (
	unstableAfter   = 5
	briefConnection = 5 * time.Second
)

// continuity tells whether frames follow on from each other. A fast camera's do within one
// connection. A slow camera's do across them, since it loses nothing by a redial between two pictures.
type continuity struct {
	pace   pace
	stream int
	// previous and number are those of the last frame, and brief counts the connections.
	previous time.Duration
	number   int
	brief    int
	// run counts the runs of frames that follow on. The present stream joined its run at
	// timeBefore, after framesBefore.
	run          int
	timeBefore   time.Duration
	framesBefore int
}

// check takes the next frame, and gives it its time and number in its run. It returns whether
// the frame shows that the camera works and, if that is more than a stream's first frame would
// explain, why not.
func (c *continuity) check(a *arrival, live bool) (works bool, cause error) {
	first, fast := a.stream != c.stream, c.pace.isFast()
	if first && live {
		c.brief++
	}
	if !fast || a.Time >= briefConnection || (first && c.previous-c.timeBefore >= briefConnection) {
		c.brief = 0
	}
	if first {
		c.join(a, live && !fast && c.run > 0)
	}
	a.Time += c.timeBefore
	a.Number += c.framesBefore
	c.stream, c.previous, c.number = a.stream, a.Time, a.Number
	c.pace.note(a.at)
	if c.brief >= unstableAfter {
		return false, &SourceError{errors.New("the camera keeps reconnecting")}
	}
	return !first || !fast, nil
}

// gapBefore returns the time from the last frame to one that has yet to be checked. Within a stream that
// is the stream's own time, since frames that only come late, or in bursts, are still judged.
func (c *continuity) gapBefore(a *arrival) time.Duration {
	waited := a.at.Sub(c.pace.latest)
	if a.stream != c.stream {
		return waited
	}
	return min(waited, a.Time+c.timeBefore-c.previous)
}

// join places a stream, of which a is the first frame, in the present run or in a new one.
func (c *continuity) join(a *arrival, followsOn bool) {
	if followsOn {
		c.timeBefore = c.previous + a.at.Sub(c.pace.latest) - a.Time
		c.framesBefore = c.number
		return
	}
	c.run++
	c.timeBefore, c.framesBefore = 0, 0
}
