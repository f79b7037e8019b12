package robustdl_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/model/robustdl"
)

// mixtures returns noisy mixtures of a few patterns. The first odd rows follow none, though
// each of their values is of an ordinary size.
func mixtures(rng *rand.Rand, rows, cols, patterns, odd int) *mat.Dense {
	normal := func(int, int, float64) float64 { return rng.NormFloat64() }
	weights, shapes := mat.NewDense(rows, patterns, nil), mat.NewDense(patterns, cols, nil)
	weights.Apply(normal, weights)
	shapes.Apply(normal, shapes)
	var y mat.Dense
	y.Mul(weights, shapes)
	y.Apply(func(n, _ int, x float64) float64 {
		if n < odd {
			return 1.5 * rng.NormFloat64()
		}
		return x/math.Sqrt(float64(patterns)) + 0.05*rng.NormFloat64()
	}, &y)
	return &y
}

func TestDefaultOptionsFindPlantedOutliers(t *testing.T) {
	for _, shape := range []struct{ rows, cols, patterns int }{{200, 3, 1}, {500, 6, 2}, {600, 20, 4}, {100, 300, 3}} {
		for _, unit := range []struct{ scale, offset float64 }{{1, 0}, {1e-9, 0}, {1e9, 0}, {1, 10}, {0.01, 1000}} {
			t.Run(fmt.Sprint(shape, unit), func(t *testing.T) {
				odd := shape.rows / 50
				y := mixtures(rand.New(rand.NewPCG(1, 1)), shape.rows, shape.cols, shape.patterns, odd)
				y.Apply(func(_, _ int, x float64) float64 { return unit.scale * (unit.offset + x) }, y)

				fit, err := robustdl.Fit(t.Context(), y, robustdl.DefaultOptions(y))
				require.NoError(t, err)
				require.Equal(t, robustdl.Converged, fit.Stop)
				require.Greater(t, slices.Min(fit.Scores[:odd]), fit.Lambda)
			})
		}
	}
}

func TestDefaultOptionsTakeDegenerateSamples(t *testing.T) {
	mostlySame := mat.NewDense(60, 4, slices.Repeat([]float64{1, 2, 3, 4}, 60))
	mostlySame.SetRow(7, []float64{4, 3, 2, 1})
	for _, y := range []*mat.Dense{mostlySame, mat.NewDense(60, 4, nil), mat.NewDense(1, 1, []float64{3})} {
		fit, err := robustdl.Fit(t.Context(), y, robustdl.DefaultOptions(y))
		require.NoError(t, err)
		require.Equal(t, robustdl.Converged, fit.Stop)
		require.True(t, y != mostlySame || fit.IsOutlier(7))
	}
}

func TestDefaultOptionsLeaveBadSamplesToFit(t *testing.T) {
	for want, y := range map[error]mat.Matrix{
		robustdl.ErrShape:     nil,
		robustdl.ErrNotFinite: mat.NewDense(1, 1, []float64{math.NaN()}),
	} {
		_, err := robustdl.Fit(t.Context(), y, robustdl.DefaultOptions(y))
		require.ErrorIs(t, err, want)
	}
}
