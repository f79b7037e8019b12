package robustdl_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
)

const samples, dim, atoms, outliers = 300, 12, 3, 15

// planted returns samples that each lie along one of the first three axes. The
// first few stray along the last axis, and a chain joins each to the next.
func planted(seed uint64) (*core.Matrix, *graph.Graph) {
	rng := rand.New(rand.NewPCG(seed, 0))
	y, chain := core.NewMatrix(samples, dim), graph.New(samples)
	for i := range y.Data {
		y.Data[i] = float32(0.02 * rng.NormFloat64())
	}
	for n := range samples {
		y.Row(n)[n%atoms] += 1 + rng.Float32()
		if n < outliers {
			y.Row(n)[dim-1] += 8
		}
		if n > 0 {
			chain.Connect(n-1, n, 1)
		}
	}
	return y, chain
}

func TestTheObjectiveNeverRises(t *testing.T) {
	for seed := range uint64(5) {
		y, chain := planted(seed)
		fit, err := robustdl.Fit(t.Context(), y, robustdl.Options{
			Atoms: 5, Eta: 0.1, NonNegative: seed%2 == 0, Lambda: 0.3, Graph: chain, Mu: float64(seed),
			Seed: seed, Tolerance: 1e-7,
		})
		require.NoError(t, err)
		require.Greater(t, len(fit.Objective), 5)
		for i, value := range fit.Objective[1:] {
			require.LessOrEqual(t, value, fit.Objective[i]*(1+1e-6))
		}

		// The reported objective is (3), worked out here with dense matrices.
		var noise mat.Dense
		noise.Mul(fit.Codes, fit.Atoms)
		noise.Add(&noise, fit.Outliers)
		noise.Sub(y, &noise)
		var quadratic mat.Dense
		quadratic.Product(fit.Outliers.T(), chain.Laplacian(), fit.Outliers)
		want := math.Pow(noise.Norm(2), 2)/2 + float64(seed)/2*quadratic.Trace()
		for n := range samples {
			want += 0.3 * mat.Norm(fit.Outliers.RowView(n), 2)
			want += 0.1 * mat.Norm(fit.Codes.RowView(n), 1)
		}
		require.InEpsilon(t, want, fit.Objective[len(fit.Objective)-1], 1e-4)
		for q := range 5 {
			require.LessOrEqual(t, mat.Norm(fit.Atoms.RowView(q), 2), 1+1e-6)
		}
	}
}

func TestOutliersDoNotBendTheDictionary(t *testing.T) {
	y, chain := planted(1)
	start := core.MatrixOf(mat.DenseCopyOf(y).Slice(outliers, outliers+atoms, 0, dim))
	bend := func(o robustdl.Options) (*robustdl.Result, float64) {
		o.Atoms = atoms
		o.Eta = 0.05
		o.Start = start
		fit, err := robustdl.Fit(t.Context(), y, o)
		require.NoError(t, err)
		return fit, mat.Norm(fit.Atoms.ColView(dim-1), 2)
	}
	_, classical := bend(robustdl.Options{})
	require.Greater(t, classical, 0.5)

	fit, robust := bend(robustdl.Options{Lambda: 0.2, Graph: chain, Mu: 0.01})
	require.Less(t, robust, 0.1)
	for n, score := range fit.Scores {
		require.Equal(t, n < outliers, score > fit.Lambda, "sample %d", n)
	}
}

func TestAShareOfOutliersChoosesLambda(t *testing.T) {
	y, _ := planted(2)
	fit, err := robustdl.Fit(t.Context(), mat.DenseCopyOf(y).Slice(outliers, samples, 0, dim),
		robustdl.Options{Atoms: 6, Eta: 0.01, OutlierShare: 0.2})
	require.NoError(t, err)
	var found float64
	for n := range fit.Scores {
		require.Equal(t, fit.IsOutlier(n), mat.Norm(fit.Outliers.RowView(n), 2) > 0)
		if fit.IsOutlier(n) {
			found++
		}
	}
	require.InDelta(t, 0.2, found/float64(len(fit.Scores)), 0.005)
}

func TestRefusesBadInput(t *testing.T) {
	y, _ := planted(1)
	for want, options := range map[error][]robustdl.Options{
		robustdl.ErrOption: {{}, {Atoms: 1, Eta: math.NaN()}, {Atoms: 1, Lambda: 1, OutlierShare: 0.1}},
		robustdl.ErrShape:  {{Atoms: 1, Graph: graph.New(3)}, {Atoms: 1, Start: y}},
	} {
		for _, o := range options {
			_, err := robustdl.Fit(t.Context(), y, o)
			require.ErrorIs(t, err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := robustdl.Fit(ctx, y, robustdl.Options{Atoms: 1})
	require.ErrorIs(t, err, context.Canceled)

	y.Data[9] = float32(math.NaN())
	_, err = robustdl.Fit(t.Context(), y, robustdl.Options{Atoms: 1})
	require.ErrorIs(t, err, robustdl.ErrNotFinite)
}
