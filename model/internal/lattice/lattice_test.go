package lattice_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/internal/lattice"
)

func TestAFullFrameHasThePapersDegrees(t *testing.T) {
	grid := core.Grid{Cols: 29, Rows: 19}
	blocks := make([]lattice.Block, grid.Cells())
	for cell := range blocks {
		blocks[cell].Cell = cell
	}
	l, g := lattice.New(grid), graph.New(grid.Cells())
	l.Advance(blocks)
	l.AddTo(g, 0, 0, 1, 1)
	count := map[float32]int{}
	for node := range g.Len() {
		count[g.Degree(node)]++
	}
	require.Equal(t, map[float32]int{3: 4, 5: 2 * (27 + 17), 8: 27 * 17}, count)

	whole, err := graph.Blocks(grid, 1, 0)
	require.NoError(t, err)
	require.Equal(t, whole.Edges(), g.Edges())
}

func TestTemporalEdgesFollowTheMotion(t *testing.T) {
	l := lattice.New(core.Grid{Cols: 10, Rows: 10})
	l.Advance([]lattice.Block{{Cell: 11}, {Cell: 12}, {Cell: 55}})
	l.Advance([]lattice.Block{{Cell: 13, DX: 1.25}, {Cell: 65, DY: 0.5}, {Cell: 99}})
	want := []graph.Edge{{To: 0, Weight: 0.25}, {To: 1, Weight: 0.75}, {From: 1, To: 2, Weight: 1}}
	require.Equal(t, want, l.Temporal)
	require.Empty(t, l.Spatial)
}
