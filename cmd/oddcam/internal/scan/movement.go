package scan

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// A movement is one of the detector's events.
type movement struct {
	First, Last, Peak time.Duration
	Score             float32
	Reason            alert.Reason
	Zones, Labels     []string
	// Boxes are those of the peak, in the pixels of the model's grid.
	Boxes []image.Rectangle
}

// An openEvent is a movement that has not ended, with the frames in which it was flagged.
type openEvent struct {
	movement
	flagged []scoredFrame
}

type scoredFrame struct {
	at    time.Duration
	score float32
}

func (o *openEvent) follow(e detect.Event, now time.Duration, score float32) {
	if e.Score > o.Score {
		o.Peak, o.Score = e.LastTime, e.Score
		o.Boxes = slices.Clone(e.Boxes)
	}
	if e.LastTime == now {
		o.flagged = append(o.flagged, scoredFrame{now, score})
	}
}

// end returns the movement, cut to the time in which it had half its peak: a model that is
// fitted without its most unusual fifth also flags some of what is ordinary.
func (o *openEvent) end(e detect.Event) movement {
	e.UnseenFor = 0 // it would speak of the sample, not of the footage
	o.Reason, o.Labels = named(pipeline.ReasonOf(e), e.Labels), e.Labels
	o.First, o.Last = o.Peak, o.Peak
	for _, f := range o.flagged {
		if f.score >= o.Score/2 {
			o.First, o.Last = min(o.First, f.at), max(o.Last, f.at)
		}
	}
	if e.Cause == detect.StaysTooLong { // its score grows with its time
		o.First = e.FirstTime
	}
	return o.movement
}

// named returns a reason that says what the thing is.
func named(r alert.Reason, labels []string) alert.Reason {
	a := alert.Anomaly{Reason: r}
	a.AddLabels(labels...)
	return a.Reason
}
