package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
)

// ErrInvalid means that a graph cannot be built from the input.
var ErrInvalid = errors.New("graph: invalid input")

// FromEdges returns the graph of n nodes with those edges.
func FromEdges(n int, edges []Edge) (*Graph, error) {
	if n < 0 {
		return nil, fmt.Errorf("%w: %d nodes", ErrInvalid, n)
	}
	g := New(n)
	for _, e := range edges {
		if e.From == e.To || min(e.From, e.To) < 0 || int(max(e.From, e.To)) >= n {
			return nil, fmt.Errorf("%w: an edge from %d to %d, among %d nodes", ErrInvalid, e.From, e.To, n)
		}
		g.Connect(int(e.From), int(e.To), e.Weight)
	}
	if err := g.Validate(); err != nil {
		return nil, err
	}
	return g, nil
}

// FromWeights returns the graph with the weights W. It ignores their diagonal.
func FromWeights(w mat.Symmetric) (*Graph, error) {
	var edges []Edge
	for i := range w.SymmetricDim() {
		for j := range i {
			if weight := w.At(i, j); weight != 0 {
				edges = append(edges, Edge{int32(j), int32(i), float32(weight)})
			}
		}
	}
	return FromEdges(w.SymmetricDim(), edges)
}

// Validate reports an edge whose weight is negative or not finite.
func (g *Graph) Validate() error {
	for _, e := range g.edges {
		if e.Weight < 0 || !core.Finite([]float32{e.Weight}) {
			return fmt.Errorf("%w: the edge from %d to %d weighs %g", ErrInvalid, e.From, e.To, e.Weight)
		}
	}
	return nil
}

// Blocks returns the graph of every block of some frames, one frame after another.
// Each is joined to its eight neighbours with weight 1, and to the same block of the
// next frame with the temporal weight, if that is not zero.
func Blocks(grid core.Grid, frames int, temporal float64) (*Graph, error) {
	if min(grid.Cols, grid.Rows, frames) < 1 || !(temporal >= 0 && temporal <= core.Largest) {
		return nil, fmt.Errorf("%w: %d frames of %d×%d blocks, with a temporal weight of %g", ErrInvalid, frames,
			grid.Cols, grid.Rows, temporal)
	}
	g, cells := new(Graph), grid.Cells()
	for frame := range frames {
		first := g.AddNodes(cells)
		g.connectNeighbours(grid, first)
		if frame == 0 || float32(temporal) == 0 {
			continue
		}
		for node := first; node < first+cells; node++ {
			g.Connect(node, node-cells, float32(temporal))
		}
	}
	return g, nil
}

// connectNeighbours joins the blocks of one frame, which are the nodes from first on.
func (g *Graph) connectNeighbours(grid core.Grid, first int) {
	later := [...]image.Point{{1, 0}, {-1, 1}, {0, 1}, {1, 1}} // so that each pair is joined once
	for cell := range grid.Cells() {
		at := grid.Locate(cell)
		for _, step := range later {
			if near, ok := grid.Cell(at.X+step.X, at.Y+step.Y); ok {
				g.Connect(first+cell, first+near, 1)
			}
		}
	}
}

// Nearest joins each row of samples to the k others with the greatest cosine
// similarity, which is the edge's weight. It leaves out those whose similarity is not
// positive. For N rows of M values it costs O(N²M) time and O(Nk) memory.
func Nearest(ctx context.Context, samples mat.Matrix, k int) (*Graph, error) {
	unit := core.MatrixOf(samples)
	if k < 1 || !core.InRange(unit.Data) {
		return nil, fmt.Errorf("%w: k must be positive, and the samples finite and within ±%g", ErrInvalid, core.Largest)
	}
	for n := range unit.Rows {
		if norm := core.Norm(unit.Row(n)); norm > 0 {
			core.Scale(unit.Row(n), 1/norm)
		}
	}
	var edges, best []Edge
	closer := func(a, b Edge) int { return cmp.Compare(b.Weight, a.Weight) }
	for i := range unit.Rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var least float32
		best = best[:0]
		for j := range unit.Rows {
			if cosine := core.Dot(unit.Row(i), unit.Row(j)); cosine > least && i != j {
				best = append(best, Edge{int32(min(i, j)), int32(max(i, j)), cosine})
				if len(best)/2 == k {
					slices.SortStableFunc(best, closer)
					best, least = best[:k], best[k-1].Weight
				}
			}
		}
		slices.SortStableFunc(best, closer)
		edges = append(edges, best[:min(k, len(best))]...)
	}
	// Two rows that choose each other are joined once.
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return FromEdges(unit.Rows, slices.Compact(edges))
}

// Laplacian returns L as a dense matrix, which for a large graph is very large.
func (g *Graph) Laplacian() *mat.SymDense {
	if g.Len() == 0 {
		return new(mat.SymDense)
	}
	l := mat.NewSymDense(g.Len(), nil)
	for node, degree := range g.degrees {
		l.SetSym(node, node, float64(degree))
	}
	for _, e := range g.edges {
		l.SetSym(int(e.From), int(e.To), l.At(int(e.From), int(e.To))-float64(e.Weight))
	}
	return l
}
