package robustdl

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

// tuningRounds is how long λ follows a wanted share of outliers.
const tuningRounds = 5

// A Result is a solution of the objective.
type Result struct {
	// Atoms, Codes and Outliers are D, S and O.
	Atoms, Codes, Outliers *core.Matrix
	// Lambda is the λ that was used. A sample is an outlier exactly when its
	// score exceeds it.
	Lambda float64
	Scores []float32
	// Objective holds the objective after each round since λ was settled.
	Objective []float64
	// Converged is false if the fit stopped for lack of rounds.
	Converged bool
}

// Fit learns a dictionary from the rows of samples by block coordinate descent.
// For N samples of M values, Q atoms and E edges, a round costs
// O(NQ² + NQM + EM).
func Fit(ctx context.Context, samples mat.Matrix, o Options) (*Result, error) {
	if err := o.validate(samples.Dims()); err != nil {
		return nil, err
	}
	f := newFitter(core.MatrixOf(samples), o)
	if !core.Finite(f.samples.Data) || !core.Finite(f.Atoms.Data) {
		return nil, ErrNotFinite
	}
	rounds, tolerance := cmp.Or(o.Rounds, 50), cmp.Or(o.Tolerance, 1e-4)
	for round := 0; round < rounds && !f.Converged; round++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if round > 0 {
			f.updateAtoms()
		}
		f.updateCodes()
		tuning := o.OutlierShare > 0 && round < tuningRounds
		f.updateOutliers(tuning)
		if tuning {
			f.Objective = f.Objective[:0]
		}
		f.Objective = append(f.Objective, f.objective())
		if n := len(f.Objective); n > 1 {
			f.Converged = f.Objective[n-2]-f.Objective[n-1] <= tolerance*f.Objective[n-1]
		}
	}
	f.Lambda, f.Scores = float64(f.step.Lambda), f.step.Scores
	result := f.Result // a copy, which lets the workspace go
	return &result, nil
}

type fitter struct {
	Result
	options            Options
	samples, residuals *core.Matrix // Y, and Y − SD
	lasso              core.Lasso
	step               OutlierStep
	rng                *rand.Rand
}

func newFitter(samples *core.Matrix, o Options) *fitter {
	n, m := samples.Dims()
	if o.Graph == nil {
		o.Graph = graph.New(n)
	}
	f := &fitter{
		Result:  Result{Atoms: core.NewMatrix(o.Atoms, m), Codes: core.NewMatrix(n, o.Atoms), Outliers: core.NewMatrix(n, m)},
		options: o, samples: samples, residuals: core.NewMatrix(n, m),
		lasso: core.Lasso{Sweeps: 10, Tolerance: float32(o.Eta / 1000)},
		step:  OutlierStep{Lambda: float32(cmp.Or(o.Lambda, math.MaxFloat32)), Mu: float32(o.Mu)},
		rng:   rand.New(rand.NewPCG(o.Seed, 0)),
	}
	if o.Start != nil {
		f.Atoms = core.MatrixOf(o.Start)
	}
	for q := range o.Atoms {
		if o.Start == nil {
			f.seedAtom(q)
		}
		core.ProjectBall(f.Atoms.Row(q))
	}
	return f
}

// updateCodes is step (6b): the lasso on Y − O.
func (f *fitter) updateCodes() {
	copy(f.residuals.Data, f.samples.Data)
	core.AddScaled(f.residuals.Data, -1, f.Outliers.Data)
	f.lasso.SetDictionary(f.Atoms, float32(f.options.Eta), f.options.NonNegative)
	f.lasso.Code(f.Codes, f.residuals)
	core.AddScaled(f.residuals.Data, 1, f.Outliers.Data)
}

// updateOutliers is step (6c).
func (f *fitter) updateOutliers(tuning bool) {
	const steps = 2
	for range steps {
		f.step.Take(f.Outliers, f.residuals, f.options.Graph, 0)
		if tuning {
			f.step.Lambda = core.Quantile(slices.Clone(f.step.Scores), 1-f.options.OutlierShare)
		}
	}
	if tuning {
		f.step.Take(f.Outliers, f.residuals, f.options.Graph, 0)
	}
}

func (f *fitter) objective() float64 {
	var misfit, code, outlier float64
	for i, r := range f.residuals.Data {
		noise := float64(r - f.Outliers.Data[i])
		misfit += noise * noise
	}
	for _, s := range f.Codes.Data {
		code += math.Abs(float64(s))
	}
	for n := range f.Outliers.Rows {
		outlier += float64(core.Norm(f.Outliers.Row(n)))
	}
	return misfit/2 + f.options.Eta*code + float64(f.step.Lambda)*outlier +
		f.options.Mu/2*f.options.Graph.Roughness(f.Outliers)
}
