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

// dense returns L itself, as L times the identity.
func dense(g *graph.Graph) *core.Matrix {
	identity, l := core.NewMatrix(g.Len(), g.Len()), core.NewMatrix(g.Len(), g.Len())
	for i := range g.Len() {
		identity.Row(i)[i] = 1
	}
	g.AddLaplacian(l, 1, identity, nil)
	return l
}

func TestLaplacianIdentities(t *testing.T) {
	const nodes, components = 24, 3
	rng := rand.New(rand.NewPCG(1, 1))
	g := graph.New(nodes)
	for i := components; i < nodes; i++ { // i and j are joined only if they agree modulo 3
		g.Connect(i, i-components, 0.1+rng.Float32())
		g.Connect(i, i%components, 0.1+rng.Float32())
	}
	l := dense(g)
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

	x, support := core.NewMatrix(nodes, 4), make([]bool, nodes)
	for i := range x.Data[:5*x.Cols] {
		x.Data[i], support[i/x.Cols] = float32(rng.NormFloat64()), true
	}
	var want, quadratic mat.Dense
	want.Mul(l, x)
	quadratic.Mul(x.T(), &want)
	got := core.NewMatrix(x.Dims())
	g.AddLaplacian(got, 1, x, support)
	require.True(t, mat.EqualApprox(&want, got, 1e-5))
	require.InDelta(t, quadratic.Trace(), g.Roughness(x), 1e-3)
}

func TestAFullFrameHasThePapersDegrees(t *testing.T) {
	grid := core.Grid{Cols: 29, Rows: 19}
	blocks := make([]graph.Block, grid.Cells())
	for cell := range blocks {
		blocks[cell].Cell = cell
	}
	lattice, g := graph.NewLattice(grid), graph.New(grid.Cells())
	lattice.Advance(blocks)
	lattice.AddTo(g, 0, 0, 1, 1)
	count := map[float32]int{}
	for node := range g.Len() {
		count[g.Degree(node)]++
	}
	require.Equal(t, map[float32]int{3: 4, 5: 2 * (27 + 17), 8: 27 * 17}, count)
}

func TestTemporalEdgesFollowTheMotion(t *testing.T) {
	lattice := graph.NewLattice(core.Grid{Cols: 10, Rows: 10})
	lattice.Advance([]graph.Block{{Cell: 11}, {Cell: 12}, {Cell: 55}})
	lattice.Advance([]graph.Block{{Cell: 13, DX: 1.25}, {Cell: 65, DY: 0.5}, {Cell: 99}})
	require.Equal(t, []graph.Edge{{To: 0, Weight: 0.25}, {To: 1, Weight: 0.75}, {From: 1, To: 2, Weight: 1}}, lattice.Temporal)
	require.Empty(t, lattice.Spatial)
}
