package scenes

import (
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/model/detect"
)

// An Event is one that the detector raised, as it last stood. Its boxes are in the grid's pixels.
type Event struct {
	detect.Event
	Clip string
	// Announced is when it started, or zero if the footage has no clock.
	Announced time.Time

	messages []message
}

// A message is what was said of an event at a frame.
type message struct {
	frame int
	cause detect.Cause
	boxes []image.Rectangle
}

func (e Event) String() string {
	where := e.Clip
	if !e.Announced.IsZero() {
		where = e.Announced.Format(time.DateTime)
	}
	kind := string(e.Cause)
	if first := e.messages[0].cause; first != e.Cause {
		kind = fmt.Sprintf("%s, then %s", first, e.Cause)
	}
	return fmt.Sprintf("%s  frames %d-%d  %s  score %.2f  %v", where, e.FirstFrame, e.LastFrame, kind, e.Score, e.Boxes)
}

// A record is what the detector made of one recording.
type record struct {
	events []Event
	// scores and learning have an entry for each frame.
	scores   []float32
	learning []bool
	// entered counts how often each state began.
	entered map[detect.State]int

	state detect.State
	// places maps a serial to its place in events.
	places map[int]int
}

func newRecord() *record { return &record{entered: map[detect.State]int{}, places: map[int]int{}} }

// add takes the verdict on the next frame. One that was not judged has that of the frame before.
func (r *record) add(result *detect.Result, judged bool, clip string, clock time.Time) {
	r.scores = append(r.scores, result.Score)
	r.learning = append(r.learning, result.State == detect.Learning)
	if !judged {
		return
	}
	if result.State != r.state {
		r.state = result.State
		r.entered[r.state]++
	}
	for _, change := range result.Changes {
		if change.Phase == detect.Started {
			r.places[change.Serial] = len(r.events)
			r.events = append(r.events, Event{Clip: clip, Announced: clock})
		}
		e := r.update(change.Event)
		e.messages = append(e.messages, message{len(r.scores), e.Cause, e.Boxes})
	}
	for _, open := range result.Open {
		r.update(open)
	}
}

func (r *record) update(latest detect.Event) *Event {
	e := &r.events[r.places[latest.Serial]]
	e.Event = latest
	e.Boxes = slices.Clone(latest.Boxes)
	return e
}

func (r *record) spans() (spans eval.Spans) {
	for _, e := range r.events {
		spans = append(spans, eval.Span{First: e.FirstFrame, Last: e.LastFrame})
	}
	return spans
}

// auc is NaN unless there are frames of both kinds.
func auc(frames *eval.Trials) float64 {
	roc, err := frames.ROC()
	if err != nil {
		return math.NaN()
	}
	return roc.AUC()
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
