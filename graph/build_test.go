package graph_test

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

func TestNearestMatchesASortOfAllPairs(t *testing.T) {
	const n, k = 60, 4
	rng, samples := rand.New(rand.NewPCG(1, 1)), mat.NewDense(n, 5, nil)
	samples.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, samples)
	cosine := func(i, j int) float64 {
		a, b := samples.RowView(i), samples.RowView(j)
		return mat.Dot(a, b) / mat.Norm(a, 2) / mat.Norm(b, 2)
	}
	weights := mat.NewSymDense(n, nil)
	for i := range n {
		others := rng.Perm(n)
		slices.SortFunc(others, func(a, b int) int { return cmp.Compare(cosine(i, b), cosine(i, a)) })
		for _, j := range others[1:][:k] {
			weights.SetSym(i, j, cosine(i, j))
		}
	}
	want, err := graph.FromWeights(weights)
	require.NoError(t, err)
	got, err := graph.Nearest(t.Context(), samples, k)
	require.NoError(t, err)
	require.True(t, mat.EqualApprox(want.Laplacian(), got.Laplacian(), 1e-5))
}

func TestBuildersRefuseBadInput(t *testing.T) {
	for _, e := range []graph.Edge{
		{To: 0, Weight: 1}, {To: 2, Weight: 1}, {To: -1, Weight: 1}, {To: 1, Weight: -1},
		{To: 1, Weight: float32(math.NaN())},
	} {
		_, err := graph.FromEdges(2, []graph.Edge{e})
		require.ErrorIs(t, err, graph.ErrInvalid)
	}
	_, err := graph.Blocks(core.Grid{}, 1, 0)
	require.ErrorIs(t, err, graph.ErrInvalid)
	_, err = graph.Nearest(t.Context(), mat.NewDense(1, 1, []float64{math.Inf(1)}), 1)
	require.ErrorIs(t, err, graph.ErrInvalid)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = graph.Nearest(ctx, mat.NewDense(2, 2, nil), 1)
	require.ErrorIs(t, err, context.Canceled)
}
