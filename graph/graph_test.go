package graph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

func TestLaplacianIdentities(t *testing.T) {
	const nodes, components = 24, 3
	rng := rand.New(rand.NewPCG(1, 1))
	g := graph.New(nodes)
	for i := components; i < nodes; i++ { // i and j are joined only if they agree modulo 3
		g.Connect(i, i-components, 0.1+rng.Float32())
		g.Connect(i, i%components, 0.1+rng.Float32())
	}
	l := core.MatrixOf(g.Laplacian())
	require.True(t, mat.EqualApprox(l, l.T(), 1e-6))
	for i := range nodes {
		require.InDelta(t, 0, core.Dot(l.Row(i), slices.Repeat([]float32{1}, nodes)), 1e-5)
		require.InDelta(t, g.Degree(i), l.At(i, i), 1e-5)
	}

	var eigen mat.EigenSym
	require.True(t, eigen.Factorize(mat.NewSymDense(nodes, mat.DenseCopyOf(l).RawMatrix().Data), false))
	values := eigen.Values(nil)
	require.InDeltaSlice(t, make([]float64, components), values[:components], 1e-5, "one zero for each component")
	require.Greater(t, values[components], 0.01)
	require.LessOrEqual(t, values[nodes-1], float64(g.Bound()))
}
