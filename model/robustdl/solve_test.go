package robustdl_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/robustdl"
)

func TestAllSolversReachTheSameOutliers(t *testing.T) {
	r, chain := planted(3)
	solve := func(solver robustdl.Solver, rounds int) *robustdl.Solution {
		s, err := robustdl.SolveOutliers(t.Context(), r, robustdl.Options{
			Lambda: 1.9, Graph: chain, Mu: 20, Solver: solver, Rounds: rounds, Tolerance: 1e-12,
		})
		require.NoError(t, err)
		return s
	}
	want := solve(robustdl.NodeWise, 5000)
	require.Equal(t, robustdl.Converged, want.Stop)
	for _, solver := range []robustdl.Solver{robustdl.Proximal, robustdl.Accelerated} {
		require.True(t, mat.EqualApprox(want.Outliers, solve(solver, 5000).Outliers, 0.02))
	}

	plain := solve(robustdl.Proximal, 30)
	accelerated := solve(robustdl.Accelerated, 30)
	least := slices.Min(want.Objective)
	require.Equal(t, robustdl.OutOfRounds, plain.Stop)
	require.IsDecreasing(t, plain.Objective)
	require.Less(t, accelerated.Objective[29]-least, (plain.Objective[29]-least)/5)
}

func TestTooLargeAStepIsAnError(t *testing.T) {
	r, chain := planted(3)
	_, err := robustdl.SolveOutliers(t.Context(), r, robustdl.Options{
		Lambda: 1, Graph: chain, Mu: 20, Solver: robustdl.Proximal, StepSize: 5,
	})
	require.ErrorIs(t, err, robustdl.ErrNotFinite)
}

// With atoms to spare, outliers that are alike get one, unless both the seeding and
// the trimming keep them from it.
func TestAClusterOfOutliersGetsNoAtom(t *testing.T) {
	const alike = 30
	rng, y := rand.New(rand.NewPCG(1, 0)), core.NewMatrix(samples, 40)
	for n := range samples {
		for j := range y.Cols {
			y.Row(n)[j] = float32(rng.NormFloat64()) / float32(1+j)
		}
		if n < alike {
			y.Row(n)[39] += 6
		}
	}
	found := func(seeding robustdl.Seeding, trim float64) (found int) {
		fit, err := robustdl.Fit(t.Context(), y, robustdl.Options{
			Atoms: 20, NonZeros: 6, Seeding: seeding, OutlierShare: 0.12, Trim: trim,
		})
		require.NoError(t, err)
		for n := range alike {
			require.LessOrEqual(t, len(slices.DeleteFunc(mat.Row(nil, n, fit.Codes), func(s float64) bool { return s == 0 })), 6)
			if fit.IsOutlier(n) {
				found++
			}
		}
		return found
	}
	require.Equal(t, alike, found(robustdl.TypicalSamples, 0.25))
	require.Less(t, found(robustdl.AnySamples, 0), alike/2)
}

func TestUnusedAtomsAreSeededAgain(t *testing.T) {
	y, _ := planted(1)
	fit, err := robustdl.Fit(t.Context(), y, robustdl.Options{
		Atoms: atoms + 1, Start: mat.NewDense(atoms+1, dim, nil), Eta: 0.01,
	})
	require.NoError(t, err)
	require.Less(t, slices.Min(fit.Objective), fit.Objective[0]/20)
}

func TestDegenerateSamplesHaveNoOutliers(t *testing.T) {
	for _, value := range []float64{0, 3} {
		for _, seeding := range []robustdl.Seeding{robustdl.TypicalSamples, robustdl.AnySamples, robustdl.PrincipalAxes} {
			same := mat.NewDense(4, 2, slices.Repeat([]float64{value}, 8))
			fit, err := robustdl.Fit(t.Context(), same, robustdl.Options{Atoms: 5, Seeding: seeding, OutlierShare: 0.3})
			require.NoError(t, err)
			require.LessOrEqual(t, slices.Max(fit.Scores), fit.Lambda)
		}
	}
}
