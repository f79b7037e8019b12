package outlier

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

// At the optimum the gradient g = o − r + μ(LO)ₙ is −λ·o/‖o‖ where o is not
// zero, and no longer than λ elsewhere.
func TestStepReachesTheOptimum(t *testing.T) {
	const samples, dim, outliers, fixed = 300, 12, 15, 2
	rng := rand.New(rand.NewPCG(3, 0))
	r, chain := core.NewMatrix(samples, dim), graph.New(samples)
	for i := range r.Data {
		r.Data[i] = float32(0.02 * rng.NormFloat64())
	}
	for n := range samples {
		r.Row(n)[n%3] += 1 + rng.Float32()
	}
	for n := range outliers {
		r.Row(n)[dim-1] += 8
	}
	for n := range samples - 1 {
		chain.Connect(n, n+1, 1)
	}

	o := core.NewMatrix(r.Dims())
	o.Row(1)[0] = 7
	step := Step{Lambda: 1.9, Mu: 2}
	for range 300 {
		step.Take(o, r, chain, fixed)
	}
	require.InDelta(t, 7, core.Norm(o.Data[:fixed*dim]), 0)

	gradient := core.MatrixOf(o)
	core.AddScaled(gradient.Data, -1, r.Data)
	var tension mat.Dense
	tension.Mul(chain.Laplacian(), o)
	core.AddScaled(gradient.Data, step.Mu, core.MatrixOf(&tension).Data)
	var zeros int
	for n := fixed; n < samples; n++ {
		g, norm := gradient.Row(n), core.Norm(o.Row(n))
		if norm == 0 {
			zeros++
			require.LessOrEqual(t, core.Norm(g), step.Lambda+1e-4)
			continue
		}
		core.AddScaled(g, step.Lambda/norm, o.Row(n))
		require.Less(t, core.Norm(g), float32(1e-3))
	}
	require.Greater(t, zeros, samples/2)
	require.Less(t, zeros, samples-outliers)
}

func TestSparseProductsMatchTheLaplacian(t *testing.T) {
	const nodes = 24
	rng := rand.New(rand.NewPCG(1, 1))
	g := graph.New(nodes)
	for i := 1; i < nodes; i++ {
		g.Connect(i, i-1, 0.1+rng.Float32())
		g.Connect(i, rng.IntN(i), 0.1+rng.Float32())
	}
	x, support := core.NewMatrix(nodes, 4), make([]bool, nodes)
	for i := range x.Data[:5*x.Cols] {
		x.Data[i], support[i/x.Cols] = float32(rng.NormFloat64()), true
	}
	var want, quadratic mat.Dense
	want.Mul(g.Laplacian(), x)
	quadratic.Mul(x.T(), &want)

	got := core.NewMatrix(x.Dims())
	addNeighbours(got, -1, g, x, support)
	for n := range nodes {
		core.AddScaled(got.Row(n), g.Degree(n), x.Row(n))
	}
	require.True(t, mat.EqualApprox(&want, got, 1e-5))
	require.InDelta(t, quadratic.Trace(), roughness(g, x), 1e-3)
}
