package scan

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// A watcher gathers a part's findings.
type watcher struct {
	findings
	part      *part
	zones     []detect.Zone
	isRanking bool
	// open has the events by their serial numbers.
	open     map[int]*followed
	sampled  time.Time
	shrinker core.Shrinker
}

// A followed event has the frames in which it was flagged.
type followed struct {
	*Moment
	times  []time.Time
	scores []float32
}

func (w *watcher) see(_ archive.Clip, f *capture.Frame, r *detect.Result) error {
	if len(f.Pix) == 0 {
		return nil
	}
	for _, e := range r.Open {
		if w.isRanking || (e.Cause == detect.Armed && !e.Blinded) {
			w.follow(e, f, r.Score)
		}
	}
	if due := f.Filmed.Truncate(samplePeriod); w.isRanking && due.After(w.sampled) && !f.Filmed.Before(w.part.from) {
		next := sample{f.Filmed, image.NewGray(image.Rect(0, 0, 64, 32)), r.State == detect.Watching && !r.Slow}
		w.shrinker.Shrink(next.Thumbnail, f.Grid.Picture(f.Pix))
		w.sampled, w.Samples = due, append(w.Samples, next)
	}
	return nil
}

func (w *watcher) follow(e detect.Event, f *capture.Frame, score float32) {
	m := w.open[e.Serial]
	if m == nil {
		m = &followed{Moment: w.part.camera.newMoment(f.Filmed.Add(e.FirstTime-f.Time), f.Filmed, f.Filmed)}
		w.open[e.Serial], w.Events = m, append(w.Events, m.Moment)
	}
	if e.LastTime == f.Time {
		m.End, m.times, m.scores = f.Filmed, append(m.times, f.Filmed), append(m.scores, score)
	}
	if came := m.End.Add(-e.Dwell); w.isRanking && came.Before(m.Start) { // a stay is noticed well after it begins
		m.Start = came
	}
	if e.Score > m.Score {
		m.Score, m.Peak = e.Score, m.End
		m.setBoxes(f.Grid.Size(), e.Boxes...)
	}
	e.UnseenFor = 0 // it would speak of the sample that was learned, not of the footage
	a := alert.Anomaly{Reason: alert.Reason{Kind: "moved", Text: "something came through"}}
	if m.Zones = nil; w.isRanking {
		a.Reason = pipeline.ReasonOf(e)
	}
	a.AddLabels(e.Labels...)
	m.Reason, m.Labels = a.Reason, a.Labels
	for i, zone := range w.zones {
		if w.isRanking && e.Zones.Has(i) {
			m.Zones = append(m.Zones, zone.Name)
		}
	}
}

// finish cuts each event that is ranked to the time in which it had half its peak: a model that is fitted
// without its most unusual fifth also flags some of what is ordinary.
func (w *watcher) finish() {
	w.Events = slices.DeleteFunc(w.Events, func(m *Moment) bool { return m.End.Before(w.part.from) })
	for _, m := range w.open {
		if !w.isRanking || alert.IsLasting(m.Reason.Kind) { // whose score grows with its time
			continue
		}
		m.Start, m.End = m.Peak, m.Peak
		for i, at := range m.times {
			if m.scores[i] >= m.Score/2 {
				m.extend(&Moment{Start: at, End: at})
			}
		}
	}
}
