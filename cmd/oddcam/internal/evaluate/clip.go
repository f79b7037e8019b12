package evaluate

import (
	"cmp"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// A ClipResult is of one clip.
type ClipResult struct {
	Clip string `json:"clip"`
	// AUC is nil unless the clip has both normal and anomalous frames.
	AUC         *float64 `json:"auc"`
	Anomalies   int      `json:"anomalies"`
	Caught      int      `json:"events_caught"`
	FalseEvents int      `json:"false_events"`

	labelled eval.Spans
	frames   eval.Trials
	// scores has one for each frame's number, and seconds has each whole second that has a frame.
	scores   []float32
	seconds  []second
	stills   bool
	start    time.Duration
	unjudged []unjudged
	events   []event
}

// A second is a whole one into a clip, and its first frame.
type second struct {
	offset time.Duration
	frame  int
}

// An unjudged span of frames is one in which the camera was not watching, or that is missing.
type unjudged struct {
	eval.Span
	State string
}

type event struct {
	alert.Anomaly
	Snapshot []byte
	// Offset is from the start of its clip.
	Offset time.Duration
}

func (c *ClipResult) add(f *capture.Frame, r *detect.Result) {
	if f.First {
		c.start = f.Time - time.Duration(f.Number-1)*f.Period
		c.stills = f.Still
	}
	for len(c.scores) < f.Number-1 {
		c.scores = append(c.scores, 0)
		c.markUnjudged("missing")
	}
	c.scores = append(c.scores, r.Score)
	if r.State != detect.Watching {
		c.markUnjudged(cmp.Or(string(r.State), "unreadable"))
	}
	offset := (f.Time - c.start).Truncate(time.Second)
	if len(c.seconds) == 0 || offset > c.seconds[len(c.seconds)-1].offset {
		c.seconds = append(c.seconds, second{offset, f.Number})
	}
}

// markUnjudged marks the latest frame.
func (c *ClipResult) markUnjudged(state string) {
	frame, last := len(c.scores), len(c.unjudged)-1
	if last >= 0 && c.unjudged[last].State == state && c.unjudged[last].Last == frame-1 {
		c.unjudged[last].Last = frame
	} else {
		c.unjudged = append(c.unjudged, unjudged{eval.Span{First: frame, Last: frame}, state})
	}
}

func (c *ClipResult) finish() {
	slices.SortStableFunc(c.events, func(a, b event) int { return a.FirstFrame - b.FirstFrame })
	var raised eval.Spans
	for i, e := range c.events {
		raised = append(raised, eval.Span{First: e.FirstFrame, Last: e.LastFrame})
		after, _ := slices.BinarySearchFunc(c.seconds, e.FirstFrame+1, func(s second, n int) int { return s.frame - n })
		if after > 0 {
			c.events[i].Offset = c.seconds[after-1].offset
		}
	}
	c.Anomalies = len(c.labelled)
	c.Caught = c.labelled.Overlapping(raised)
	c.FalseEvents = len(raised) - raised.Overlapping(c.labelled)
	if roc, err := c.frames.ROC(); err == nil {
		c.AUC = new(roc.AUC())
	}
}
