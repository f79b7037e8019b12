package detect

import (
	"context"
	"errors"
	"slices"

	"github.com/oddcam/oddcam/core"
)

// Each of purgeRounds removes purgeShare of the sample.
const purgeRounds, purgeShare = 4, 0.05

// Purge removes the most unusual movement from what has been seen so far, about a
// fifth in all. Call it before [Detector.Refit] for footage that is full of
// anomalies: the dictionary would withstand them, but the usual speeds would not.
func (d *Detector) Purge(ctx context.Context) error {
	if d.settings.Recipe.Descriptor == Pixels {
		return errors.New("only a sample of motion can be purged, not one of pixels")
	}
	d.learner.stop()
	d.learner.sample.cut()
	takes := d.learner.sample.takes
	for range purgeRounds {
		if size(takes) < leastObservations {
			return ErrTooLittleMotion
		}
		n, err := d.learner.fitter.dictionary(ctx, takes, nil, fitObservations)
		if err != nil {
			return err
		}
		// Where anomalies are common they widen the spread, and would hide in it.
		typical := core.Quantile(slices.Clone(n.Places.Speed.Spread), 0.25)
		for cell, spread := range n.Places.Speed.Spread {
			n.Places.Speed.Spread[cell] = min(spread, typical)
		}
		s := newScorer(d.grid)
		s.adopt(n)
		var strengths []float32
		for _, t := range takes {
			s.forget()
			for m := range t.moments() {
				strengths = append(strengths, s.score(m)...)
			}
		}
		limit := core.Quantile(slices.Clone(strengths), 1-purgeShare)
		for _, t := range takes {
			strengths = t.keep(strengths, limit)
		}
	}
	return nil
}

// keep removes the observations whose strength is over a limit. It returns the
// strengths that are left over, for the next take.
func (t *take) keep(strengths []float32, limit float32) []float32 {
	kept, next := t.Observations[:0], 0
	for i := range t.Frames {
		before := len(kept)
		for end := next + t.Frames[i].Count; next < end; next++ {
			if strengths[next] <= limit {
				kept = append(kept, t.Observations[next])
			}
		}
		t.Frames[i].Count = len(kept) - before
	}
	t.Observations = kept
	return strengths[next:]
}
