package motion

import (
	"context"
	"fmt"
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	// fitObservations is about how many blocks the dictionary is fitted to.
	fitObservations = 8000
	fitRounds       = 10
)

// A fitter fits baselines.
type fitter struct {
	grid   core.Grid
	method Method
}

// A Baseline is what one refit has learned. It never changes, so swapping one for
// the next is atomic. Its field names, and those within it, are stored.
type Baseline struct {
	Places places
	// Atoms is the dictionary, and Eta and Lambda are its η and λ.
	Atoms       *core.Matrix
	Eta, Lambda float32
	Tail        tail
	// Excuse, if not nil, is of the trusted segments, and Trusted is their fingerprint.
	Excuse  *allowlist
	Trusted uint64
	// Vacant says that there was too little movement to fit.
	Vacant bool
}

// fit learns a baseline from a sample and from trusted segments, and from nothing else.
func (f fitter) fit(ctx context.Context, segments, trusted []*flow.Segment) (*Baseline, error) {
	b, err := f.dictionary(ctx, segments, trusted, fitObservations)
	if err == nil {
		b.Tail, err = f.calibrate(ctx, segments, b)
	}
	if err == nil && !f.method.Descriptor.needsPixels { // an example has none
		b.Excuse, err = f.allowlist(ctx, trusted, b)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", cue.ErrRefit, err)
	}
	return b, nil
}

// dictionary learns the places, and then the atoms from about so many blocks.
func (f fitter) dictionary(ctx context.Context, segments, trusted []*flow.Segment, blocks int) (*Baseline, error) {
	b := &Baseline{
		Places: learnPlaces(f.grid, segments), Atoms: f.method.Descriptor.firstAtoms(), Trusted: fingerprint(trusted),
	}
	b.Places.allow(f.grid, trusted)
	vectors, g := f.trainingSet(segments, b, blocks)
	if vectors.Rows == 0 {
		return b, nil
	}

	o := f.method.Descriptor.fitOptions(vectors)
	o.OutlierShare = f.method.OutlierShare
	o.Graph, o.Mu = g, graphWeight
	o.Steps, o.Rounds = 2, fitRounds
	fit, err := robustdl.Fit(ctx, vectors, o)
	if err != nil {
		return nil, err
	}
	b.Atoms = core.MatrixOf(fit.Atoms)
	b.Eta, b.Lambda = float32(o.Eta), float32(fit.Lambda)
	return b, nil
}

// scorer returns a new scorer for a baseline.
func (f fitter) scorer(b *Baseline) *scorer {
	s := newScorer(f.grid, f.method)
	s.adopt(b)
	s.reset()
	return s
}

// trainingSet describes about so many blocks, and links them. They are runs of
// frames from segments all through the sample, after the averages over time have settled.
func (f fitter) trainingSet(segments []*flow.Segment, b *Baseline, blocks int) (*core.Matrix, *graph.Graph) {
	const settling, shortestRun = 5, 2
	perSegment := float64(blocks*segmentFrames) / float64(size(segments)+1) // frames
	run, step := max(shortestRun, int(perSegment)), max(1, int(math.Ceil(shortestRun/perSegment)))

	vectors := &core.Matrix{Cols: b.Atoms.Cols, Data: make([]float32, 0, blocks*b.Atoms.Cols)}
	g, d := new(graph.Graph), newDescriber(f.grid, f.method.Descriptor)
	for i := 0; i < len(segments); i += step {
		d.reset()
		left := len(segments[i].Frames)
		var previous int
		var temporal float32 // none for the first frame of the run
		for m := range segments[i].Replay() {
			left--
			if left >= run+settling {
				continue
			}
			d.describe(m, &b.Places)
			if left >= run {
				continue
			}
			first := g.AddNodes(len(m.Observations))
			d.lattice.AddTo(g, first, previous, f.method.SpatialWeight, temporal)
			vectors.Data = append(vectors.Data, d.vectors.Data...)
			previous, temporal = first, f.method.TemporalWeight
		}
	}
	vectors.Rows = g.Len()
	return vectors, g
}
