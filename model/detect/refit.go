package detect

import (
	"context"
	"fmt"
	"math"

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
)

// A fitter fits norms.
type fitter struct {
	grid   core.Grid
	recipe Recipe
}

// norm learns one from a sample and from trusted takes, and from nothing else.
func (f fitter) norm(ctx context.Context, takes, trusted []*take) (n *norm, err error) {
	if n, err = f.dictionary(ctx, takes, trusted, fitObservations); err == nil {
		n.Tail, err = f.calibrate(ctx, takes, n)
	}
	if err == nil && f.recipe.Descriptor != Pixels { // an example has none
		n.Excuse, err = fitExcuse(ctx, f.grid, trusted, n)
	}
	if err != nil {
		return nil, fmt.Errorf("refit: %w", err)
	}
	return n, nil
}

// dictionary learns the places, and then the atoms from about so many blocks.
func (f fitter) dictionary(ctx context.Context, takes, trusted []*take, blocks int) (*norm, error) {
	n := &norm{Recipe: f.recipe, Places: learnPlaces(f.grid, takes), Atoms: firstAtoms(), Trusted: fingerprint(trusted)}
	if f.recipe.Descriptor == Pixels {
		n.Atoms = core.NewMatrix(pixelAtoms, blockPixels)
	}
	n.Places.pardon(f.grid, trusted)
	vectors, g := trainingSet(f.grid, takes, n, blocks)
	if vectors.Rows == 0 {
		return n, nil
	}

	o := pixelOptions()
	if f.recipe.Descriptor != Pixels {
		o = motionOptions(vectors)
	}
	o.OutlierShare, o.Graph, o.Mu = float64(f.recipe.weigh(Outliers, outlierShare)), g, graphWeight
	o.Steps, o.Rounds = 2, fitRounds
	fit, err := robustdl.Fit(ctx, vectors, o)
	if err != nil {
		return nil, err
	}
	n.Atoms, n.Eta, n.Lambda = core.MatrixOf(fit.Atoms), float32(o.Eta), float32(fit.Lambda)
	return n, nil
}

func motionOptions(vectors *core.Matrix) robustdl.Options {
	norms := make([]float32, vectors.Rows)
	for i := range norms {
		norms[i] = core.Norm(vectors.Row(i))
	}
	return robustdl.Options{Atoms: atoms, Start: firstAtoms(), Eta: float64(etaShare * core.Quantile(norms, 0.5)), NonNegative: true}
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

// trainingSet describes about so many blocks, and links them. They are runs of
// frames from takes all through the sample, after the averages over time have settled.
func trainingSet(grid core.Grid, takes []*take, n *norm, blocks int) (*core.Matrix, *graph.Graph) {
	const settling, shortestRun = 5, 2
	perTake := float64(blocks) * takeFrames / float64(size(takes)+1) // frames
	run, step := max(shortestRun, int(perTake)), max(1, int(math.Ceil(shortestRun/perTake)))

	vectors, g, d := &core.Matrix{Cols: n.Atoms.Cols, Data: make([]float32, 0, blocks*n.Atoms.Cols)}, new(graph.Graph), newDescriber(grid)
	for i := 0; i < len(takes); i += step {
		d.forget()
		left := len(takes[i].Frames)
		var previous int
		var temporal float32 // none for the first frame of the run
		for m := range takes[i].moments() {
			if left--; left >= run+settling {
				continue
			}
			if d.describe(m, n); left >= run {
				continue
			}
			first := g.AddNodes(len(m.blocks))
			d.lattice.AddTo(g, first, previous, n.Recipe.weigh(SpatialEdges, 1), temporal)
			vectors.Data = append(vectors.Data, d.vectors.Data...)
			previous, temporal = first, n.Recipe.weigh(TemporalEdges, temporalWeight)
		}
	}
	vectors.Rows = g.Len()
	return vectors, g
}
