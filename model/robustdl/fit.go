package robustdl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/internal/outlier"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// sweepsPerRound bounds the lasso's, which goes on from the last round's codes.
const sweepsPerRound = 10

// A Result is a dictionary, with the outliers among the samples that it was fitted to.
// Save it with [Result.MarshalBinary] or gob. JSON keeps neither its atoms nor how it codes.
type Result struct {
	// Atoms and Codes are D and S.
	Atoms, Codes *mat.Dense
	Solution

	// coding is nil in a result that was built by hand.
	coding *coding
}

// Fit learns a dictionary from the rows of samples by the block coordinate
// descent (6). For N samples of M values, Q atoms and E edges, a round costs
// O(NQ² + NQM + EM).
func Fit(ctx context.Context, samples mat.Matrix, o Options) (*Result, error) {
	y, err := load(samples)
	if err != nil {
		return nil, err
	}
	if err := o.validate(y.Dims()); err != nil {
		return nil, err
	}
	f := &fitter{
		options: o, coder: coder{coding: o.coding()},
		graph: o.graph(y.Rows), step: o.step(), rng: rand.New(rand.NewPCG(o.Seed, 0)),
		samples: y, residuals: new(core.Matrix), codes: core.NewMatrix(y.Rows, o.Atoms), outliers: core.NewMatrix(y.Dims()),
	}
	if err := f.start(); err != nil {
		return nil, err
	}
	r := &Result{coding: new(o.coding())}
	for round := range cmp.Or(o.Rounds, 50) {
		if round > 0 {
			f.updateAtoms()
		}
		if err := f.updateCodes(ctx); err != nil {
			return nil, err
		}
		if err := f.updateOutliers(ctx); err != nil {
			return nil, err
		}
		if r.record(f.objective(), cmp.Or(o.Tolerance, 1e-4)) {
			break
		}
	}
	if err := r.finish(f.outliers, &f.step); err != nil {
		return nil, err
	}
	r.Atoms, r.Codes = f.atoms.Dense(), f.codes.Dense()
	return r, nil
}

// Encode codes new samples against the dictionary, and returns S and Y − SD. With
// no graph, a sample is an outlier when its residual is longer than λ. With one,
// pass the residuals to [SolveOutliers].
func (r *Result) Encode(ctx context.Context, samples mat.Matrix) (codes, residuals *mat.Dense, _ error) {
	atoms, err := r.dictionary()
	if err != nil {
		return nil, nil, err
	}
	y, err := load(samples)
	if err != nil {
		return nil, nil, err
	}
	if y.Cols != atoms.Cols {
		return nil, nil, fmt.Errorf("%w: samples of %d values, for atoms of %d", ErrShape, y.Cols, atoms.Cols)
	}
	const sweeps = 500 // as there are no earlier codes to start from
	s, c := core.NewMatrix(y.Rows, atoms.Rows), coder{coding: *r.coding}
	if err := c.code(ctx, s, y, atoms, sweeps); err != nil {
		return nil, nil, err
	}
	return s.Dense(), y.Dense(), nil
}

// dictionary returns the atoms, if the result is able to code with them.
func (r *Result) dictionary() (*core.Matrix, error) {
	if r.coding == nil || r.Atoms == nil {
		return nil, ErrNotFitted
	}
	atoms, err := load(r.Atoms)
	if err != nil {
		return nil, err
	}
	o := Options{Atoms: atoms.Rows, Eta: r.coding.Eta, NonNegative: r.coding.NonNegative, NonZeros: r.coding.NonZeros}
	return atoms, o.validate(0, atoms.Cols)
}

type fitter struct {
	options Options
	coder
	graph *graph.Graph
	step  outlier.Step
	rng   *rand.Rand

	samples, residuals     *core.Matrix // Y, and Y − SD
	atoms, codes, outliers *core.Matrix
	// seeds lists the samples that may become atoms, and seeded counts those tried.
	seeds  []int
	seeded int
}

// updateCodes is step (6b), on Y − O.
func (f *fitter) updateCodes(ctx context.Context) error {
	f.residuals.Set(f.samples)
	core.AddScaled(f.residuals.Data, -1, f.outliers.Data)
	err := f.code(ctx, f.codes, f.residuals, f.atoms, sweepsPerRound)
	core.AddScaled(f.residuals.Data, 1, f.outliers.Data)
	return err
}

// updateOutliers is step (6c).
func (f *fitter) updateOutliers(ctx context.Context) error {
	steps := cmp.Or(f.options.Steps, 3)
	if f.step.Mu == 0 && f.step.Size == 0 {
		steps = 1 // which is exact
	}
	f.step.Restart()
	for ; steps > 0 && ctx.Err() == nil; steps-- {
		f.step.Take(f.outliers, f.residuals, f.graph, 0)
	}
	return ctx.Err()
}

func (f *fitter) objective() float64 {
	var code float64
	for _, s := range f.codes.Data {
		code += math.Abs(float64(s))
	}
	return f.options.Eta*code + f.step.Cost(f.outliers, f.residuals, f.graph)
}

// A coding is those of the [Options] that decide a sample's code. Its field names are stored.
type coding struct {
	Eta         float64
	NonNegative bool
	NonZeros    int
}

func (o Options) coding() coding { return coding{o.Eta, o.NonNegative, o.NonZeros} }

// A coder finds codes by the lasso or by matching pursuit, as its coding says.
type coder struct {
	coding coding
	lasso  sparse.Lasso
	omp    sparse.OMP
}

// code improves codes, and replaces each sample with its residual.
func (c *coder) code(ctx context.Context, codes, samples, atoms *core.Matrix, sweeps int) error {
	o := c.coding
	if o.NonZeros > 0 {
		c.omp.SetDictionary(atoms)
	} else {
		c.lasso.Sweeps, c.lasso.Tolerance = sweeps, float32(o.Eta/1000)
		c.lasso.SetDictionary(atoms, float32(o.Eta), o.NonNegative)
	}
	const batch = 1024 // between looks at the context
	for first := 0; first < samples.Rows && ctx.Err() == nil; first += batch {
		end := min(first+batch, samples.Rows)
		s, y := codes.Slice(first, end), samples.Slice(first, end)
		if o.NonZeros > 0 {
			c.omp.Code(&s, &y, o.NonZeros)
		} else {
			c.lasso.Code(&s, &y)
		}
	}
	return ctx.Err()
}
