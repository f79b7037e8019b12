package detect

import (
	"context"
	"fmt"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	// fitObservations is about how many blocks the dictionary is fitted to.
	fitObservations = 8000
	// atoms is as many as the ordinary speeds need. A spare one would go to
	// whatever is rare, and make it normal.
	atoms = 3
	// etaShare is η over the median length of a descriptor.
	etaShare     = 0.1
	outlierShare = 0.05
	fitRounds    = 10

	// The threshold lies above the 90th percentile of normal levels by tailReach
	// times the way there from the median. For an exponential tail, that is about
	// the 99.8th. It is never so low that a single stray block could reach it.
	tailReach, leastThreshold = 2.5, 1
	// A small sample has not shown all that is normal. One of thinSample
	// observations or fewer, about one passer-by, doubles the threshold.
	thinSample = 2000
)

// fitNorm learns a norm from a sample and from trusted takes, and from nothing else.
func fitNorm(ctx context.Context, grid core.Grid, takes, trusted []*take) (*norm, error) {
	n := &norm{Places: learnPlaces(grid, takes), Trusted: fingerprint(trusted)}
	n.Places.pardon(grid, trusted)
	vectors, g := trainingSet(grid, takes, n)

	norms := make([]float32, vectors.Rows)
	for i := range norms {
		norms[i] = core.Norm(vectors.Row(i))
	}
	n.Eta = etaShare * core.Quantile(norms, 0.5)
	fit, err := robustdl.Fit(ctx, vectors, robustdl.Options{
		Atoms: atoms, Start: firstAtoms(), Eta: float64(n.Eta), NonNegative: true,
		OutlierShare: outlierShare, Graph: g, Mu: graphWeight, Rounds: fitRounds,
	})
	if err != nil {
		return nil, fmt.Errorf("refit: %w", err)
	}
	n.Atoms, n.Lambda = fit.Atoms, float32(fit.Lambda)
	n.Threshold = calibrate(grid, takes, n)
	if n.Excuse, err = fitExcuse(ctx, grid, trusted, n); err != nil {
		return nil, fmt.Errorf("refit: %w", err)
	}
	return n, ctx.Err()
}

// firstAtoms returns the descriptors of blocks that move as one at each of the
// ordinary speeds. Starting from them keeps chance out of the fit.
func firstAtoms() *core.Matrix {
	first := core.NewMatrix(atoms, elements)
	for q := range atoms {
		for bin := range q + 1 {
			first.Row(q)[bin] = 1
		}
	}
	return first
}

// trainingSet describes a run of frames from the end of each take, where the
// averages over time have settled, and links their blocks.
func trainingSet(grid core.Grid, takes []*take, n *norm) (*core.Matrix, *graph.Graph) {
	share := min(1, fitObservations/float64(size(takes)))
	vectors, g, d := &core.Matrix{Cols: elements}, new(graph.Graph), newDescriber(grid)
	for _, t := range takes {
		d.forget()
		skip := len(t.Frames) - max(2, int(share*float64(len(t.Frames))+0.5))
		var previous int
		var temporal float32 // none for the first frame of the run
		for frame, elapsed := range t.frames() {
			d.describe(frame, elapsed, &n.Places)
			if skip--; skip >= 0 {
				continue
			}
			first := g.AddNodes(len(frame))
			d.lattice.AddTo(g, first, previous, 1, temporal)
			vectors.Data = append(vectors.Data, d.vectors.Data...)
			previous, temporal = first, temporalWeight
		}
	}
	vectors.Rows = g.Len()
	return vectors, g
}

// calibrate scores the sample as if it were live, and extends the tail of its
// levels. It rests on quantiles, so a few anomalies in the sample do not move it.
func calibrate(grid core.Grid, takes []*take, n *norm) float32 {
	s := newScorer(grid)
	s.adopt(n)
	var levels []float32
	for _, t := range takes {
		s.forget()
		var level float32
		for frame, elapsed := range t.frames() {
			if strengths := s.score(frame, elapsed); len(strengths) > 0 {
				level = hold(level, slices.Max(strengths), elapsed)
				levels = append(levels, level)
			}
		}
	}
	typical, high := core.Quantile(levels, 0.5), core.Quantile(levels, 0.9)
	doubt := 1 + min(1, thinSample/float32(size(takes)))
	return doubt * max(high+tailReach*(high-typical), leastThreshold)
}
