// Package graph builds sparse weighted graphs and applies their Laplacians.
//
// For the symmetric weights W of an undirected graph, the Laplacian is
// L = diag(W·1) − W. A signal on the graph is a matrix X with one row for each
// node. Every operation costs time linear in the number of edges.
package graph

import "github.com/oddcam/oddcam/core"

// An Edge joins two nodes with a positive weight.
type Edge struct {
	From, To int32
	Weight   float32
}

// A Graph is an undirected weighted graph on the nodes 0 to Len()−1. The zero
// value has no nodes.
type Graph struct {
	edges   []Edge
	degrees []float32
}

// New returns a graph of n nodes and no edges.
func New(n int) *Graph { return &Graph{degrees: make([]float32, n)} }

// Reset removes every node and edge, and keeps their memory.
func (g *Graph) Reset() { g.edges, g.degrees = g.edges[:0], g.degrees[:0] }

// AddNodes adds n nodes and returns the first of them.
func (g *Graph) AddNodes(n int) int {
	first := len(g.degrees)
	for range n {
		g.degrees = append(g.degrees, 0)
	}
	return first
}

// Connect joins two nodes of the graph. Joining them again adds to the weight. It
// checks nothing, and panics at a node that is not there: [FromEdges] is the checked form.
func (g *Graph) Connect(i, j int, weight float32) {
	g.degrees[i] += weight
	g.degrees[j] += weight
	g.edges = append(g.edges, Edge{int32(i), int32(j), weight})
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.degrees) }

// Degree returns the total weight of a node's edges.
func (g *Graph) Degree(node int) float32 { return g.degrees[node] }

// Bound returns twice the largest degree, which no eigenvalue of L exceeds.
func (g *Graph) Bound() float32 {
	var largest float32
	for _, degree := range g.degrees {
		largest = max(largest, degree)
	}
	return 2 * largest
}

// AddNeighbours adds c·W·X to dst. If support is not nil it marks the rows of X
// that may differ from zero, and the others cost next to nothing.
func (g *Graph) AddNeighbours(dst *core.Matrix, c float32, x *core.Matrix, support []bool) {
	for _, e := range g.edges {
		if support == nil || support[e.To] {
			core.AddScaled(dst.Row(int(e.From)), c*e.Weight, x.Row(int(e.To)))
		}
		if support == nil || support[e.From] {
			core.AddScaled(dst.Row(int(e.To)), c*e.Weight, x.Row(int(e.From)))
		}
	}
}

// AddLaplacian adds c·L·X to dst, with support as for [Graph.AddNeighbours].
func (g *Graph) AddLaplacian(dst *core.Matrix, c float32, x *core.Matrix, support []bool) {
	g.AddNeighbours(dst, -c, x, support)
	for node, degree := range g.degrees {
		if support == nil || support[node] {
			core.AddScaled(dst.Row(node), c*degree, x.Row(node))
		}
	}
}

// Roughness returns tr(XᵀLX): the sum over the edges of their weight times the
// squared distance between the rows at their ends.
func (g *Graph) Roughness(x *core.Matrix) float64 {
	var sum float64
	for _, e := range g.edges {
		var squared float32
		b := x.Row(int(e.To))
		for k, a := range x.Row(int(e.From)) {
			squared += (a - b[k]) * (a - b[k])
		}
		sum += float64(e.Weight * squared)
	}
	return sum
}
