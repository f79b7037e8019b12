package detect

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/event"
)

// A Phase is a step in the life of an event.
type Phase string

// An event starts, is updated any number of times, and ends.
const (
	Started Phase = "started"
	Updated Phase = "updated"
	Ended   Phase = "ended"
)

// A Cause is the way in which an event is unusual.
type Cause string

// The causes that a detector knows.
const (
	TooFast        Cause = "too_fast"
	WrongDirection Cause = "wrong_direction"
	UnusualPlace   Cause = "unusual_place"
	// UnusualShape is a body that is larger, or larger and flatter, than is usual.
	UnusualShape Cause = "unusual_shape"
	// StaysTooLong is a left object, or someone who stands about.
	StaysTooLong Cause = "stays_too_long"
	// Gone is something that had long been there, and no longer is.
	Gone Cause = "gone"
	// CrowdScatter is many things at once that are too fast.
	CrowdScatter Cause = "crowd_scatter"
	// UnusualScene is a place that looks as it seldom has.
	UnusualScene Cause = "unusual_scene"
	// UnusualTime is activity that is usual, but not at this hour.
	UnusualTime Cause = "unusual_time"
	// Armed is any real movement where the camera is armed, or the loss of its view.
	Armed Cause = "armed"
)

// Causes returns those that a detector knows.
func Causes() []Cause {
	return []Cause{
		TooFast, UnusualPlace, WrongDirection, UnusualShape, StaysTooLong, Gone, CrowdScatter,
		UnusualScene, UnusualTime, Armed,
	}
}

// An Event is one anomaly, followed over time.
type Event struct {
	// Serial counts a detector's events from 1.
	Serial int
	// First and Last are the first and the latest frame with flagged blocks.
	FirstFrame, LastFrame int
	FirstTime, LastTime   time.Duration
	// Score is the highest so far, and Cause is what has scored the most.
	// SpeedRatio is the speed of those that were too fast, over the usual speed there.
	Cause             Cause
	Score, SpeedRatio float32
	// Dwell is how long ago, at LastTime, something came to stay or was gone.
	Dwell time.Duration
	// Blinded says that an armed camera was covered, turned away or dazzled.
	Blinded bool
	// Wanted says that it is like an example that was given to [Detector.Want].
	Wanted bool
	// Boxes enclose the latest flagged blocks, in the pixels of the grid.
	Boxes []image.Rectangle
	// Labels say what it is, a person first, as far as a [Network] is sure. They may change as it is seen better.
	Labels []string
	// Size is the largest share of the picture that one thing of it has covered.
	Size float32
	// Zones are those that it has touched.
	Zones ZoneSet
	// UnseenFor is how much of its latest footage, up to 30 days, the camera has
	// watched without seeing as much.
	UnseenFor time.Duration
	// Repeat counts the events like it, at the same place, that came before it with
	// gaps of under five minutes.
	Repeat int
}

// A Change is an event as it stood when it entered a phase.
type Change struct {
	Phase Phase
	Event
}

func (d *Detector) publicEvent(e event.Event) Event {
	return Event{
		Serial: e.Serial, FirstFrame: e.FirstFrame, LastFrame: e.LastFrame, FirstTime: e.FirstTime, LastTime: e.LastTime,
		Cause: Cause(e.Cause.Name), Score: e.Score, SpeedRatio: e.SpeedRatio, Dwell: e.Dwell, Boxes: e.Boxes,
		Zones: ZoneSet(e.Zones), Size: float32(e.Blocks) / float32(d.grid.Cells()),
		UnseenFor: e.UnseenFor, Repeat: e.Repeat, Blinded: e.Cause.Blinds, Wanted: e.Wanted, Labels: e.Labels,
	}
}

// reportEvents puts the open and the changed events in the result.
func (d *Detector) reportEvents() {
	r := &d.result
	r.Open, r.Changes = r.Open[:0], r.Changes[:0]
	r.Muted, r.Joined = d.events.Muted(), d.events.Joined()
	d.open = d.events.AppendOpen(d.open[:0])
	for _, e := range d.open {
		r.Open = append(r.Open, d.publicEvent(e))
	}
	for _, c := range d.events.Changes() {
		r.Changes = append(r.Changes, Change{Phase(c.Phase), d.publicEvent(c.Event)})
	}
}
