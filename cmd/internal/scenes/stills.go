package scenes

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/model/detect"
)

// Stills are the figures of a webcam's stills, from a cold start.
type Stills struct {
	// AUC leaves out the first two dates, and the stills next to a labelled stretch. It is NaN with no labels.
	AUC float64
	// A stretch is caught only by an event that starts in it, or at the still before.
	Stretches, Caught int
	Missed            eval.Spans
	// An event is false if it starts neither in a stretch nor next to one. Days are counted by their dates.
	EventsADay, FalseADay float64
	// OrdinaryInEvents is the share of the stills outside the stretches that some event spans.
	OrdinaryInEvents float64
	// Entered counts how often each state began.
	Entered map[detect.State]int
	Events  []Event
}

// Stills measures a folder of stills/, such as river.
func (d *Data) Stills(ctx context.Context, name string) (Stills, error) {
	labels, err := readLabels(d.path("labels/" + name + ".csv"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Stills{}, err
	}
	f, err := d.footageOf(ctx, "stills/"+name)
	if err != nil {
		return Stills{}, err
	}
	r, err := d.watch(ctx, nil, f)
	if err != nil {
		return Stills{}, err
	}
	stretches, _ := labels.Of(name)
	return tallyStills(f, r, stretches), nil
}

func tallyStills(f footage, r *record, stretches eval.Spans) Stills {
	s := Stills{Stretches: len(stretches), Entered: r.entered, Events: r.events}
	var excused eval.Spans
	for _, stretch := range stretches {
		excused = append(excused, eval.Span{First: stretch.First - 1, Last: stretch.Last + 1})
		startsIn := func(e Event) bool { return e.FirstFrame >= stretch.First-1 && e.FirstFrame <= stretch.Last }
		if slices.ContainsFunc(r.events, startsIn) {
			s.Caught++
		} else {
			s.Missed = append(s.Missed, stretch)
		}
	}

	const datesToLearn = 2
	var scored eval.Trials
	var ordinary, inEvents float64
	dates, raised := map[time.Time]bool{}, r.spans()
	for i, frame := range f.frames {
		dates[frame.Clock.Truncate(day)] = true
		isUnusual, isOrdinary := stretches.Contains(frame.Number), !excused.Contains(frame.Number)
		if len(dates) > datesToLearn && (isUnusual || isOrdinary) {
			scored.Add(float64(r.scores[i]), isUnusual)
		}
		if isOrdinary {
			ordinary++
		}
		if isOrdinary && raised.Contains(frame.Number) {
			inEvents++
		}
	}
	falseEvents := count(r.events, func(e Event) bool { return !excused.Contains(e.FirstFrame) })
	s.AUC = auc(&scored)
	s.EventsADay = float64(len(r.events)) / float64(len(dates))
	s.FalseADay = float64(falseEvents) / float64(len(dates))
	s.OrdinaryInEvents = inEvents / ordinary
	return s
}
