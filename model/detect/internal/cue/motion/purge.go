package motion

import (
	"context"
	"errors"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// Each of purgeRounds removes purgeShare of the sample.
const purgeRounds, purgeShare = 4, 0.05

// Purge removes the most unusual movement from the sample, about a fifth in all.
func (c *Cue) Purge(ctx context.Context) error {
	if c.method.Descriptor.needsPixels {
		return errors.New("only a sample of motion can be purged, not one of pixels")
	}
	c.learner.stop()
	c.learner.sample.cut()
	segments := c.learner.sample.segments
	for range purgeRounds {
		if size(segments) < leastObservations {
			return ErrTooLittleMotion
		}
		b, err := c.learner.fitter.dictionary(ctx, segments, nil, fitObservations)
		if err != nil {
			return err
		}
		// Where anomalies are common they widen the spread, and would hide in it.
		typical := core.Quantile(slices.Clone(b.Places.Speed.Spread), 0.25)
		for cell, spread := range b.Places.Speed.Spread {
			b.Places.Speed.Spread[cell] = min(spread, typical)
		}
		s := c.learner.fitter.scorer(b)
		var strengths []float32
		for _, t := range segments {
			s.reset()
			for m := range t.Replay() {
				strengths = append(strengths, s.score(m)...)
			}
		}
		limit := core.Quantile(slices.Clone(strengths), 1-purgeShare)
		for _, t := range segments {
			strengths = keepWeak(t, strengths, limit)
		}
	}
	return nil
}

// keepWeak removes the observations whose strength is over a limit. It returns the
// strengths that are left over, for the next segment.
func keepWeak(t *flow.Segment, strengths []float32, limit float32) []float32 {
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
