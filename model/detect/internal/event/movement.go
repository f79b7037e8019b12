package event

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// An event is learned from only at its start, so however long it lasts it counts
// once, while what keeps happening becomes usual. One that outlasts permanentAfter
// is taken for a change to the scene.
const (
	learnedFor     = 500 * time.Millisecond
	permanentAfter = time.Hour
)

// AppendWithheld appends boxes round the events that may not be learned from.
func (e *Tracker) AppendWithheld(boxes []image.Rectangle, now time.Duration) []image.Rectangle {
	for i := range e.tracks {
		t := &e.tracks[i]
		if age := now - t.FirstTime; !t.live || age < learnedFor || age > permanentAfter {
			continue
		}
		for _, box := range t.extent {
			boxes = append(boxes, widened(box, t.Cause.Group.margin()))
		}
	}
	return boxes
}

// Record adds a frame to the movement of each event that has room for it.
func (e *Tracker) Record(frame []flow.Observation, elapsed time.Duration) {
	for i := range e.tracks[:perGroup] {
		t := &e.tracks[i]
		m, before := &t.movement, len(t.movement.Observations)
		if !t.live || len(m.Frames) == ExampleFrames {
			continue
		}
		for _, o := range frame {
			if len(m.Observations) < flow.MaxObservations && t.near(e.grid.Bounds(int(o.Cell)), 2) {
				m.Observations = append(m.Observations, o)
			}
		}
		m.Frames = append(m.Frames, flow.FrameHeader{Count: len(m.Observations) - before, Elapsed: elapsed})
	}
}

// Find returns an event that is open or has just ended, with a copy of its movement.
// For any other the movement is nil.
func (e *Tracker) Find(serial int) (Event, *flow.Segment) {
	for i := range e.tracks {
		if t := &e.tracks[i]; t.Serial == serial && serial != 0 {
			return t.Event, t.movement.Clone()
		}
	}
	return Event{}, nil
}
