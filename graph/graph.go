// Package graph builds sparse weighted graphs, whose Laplacians tie samples together.
//
// For the symmetric weights W of an undirected graph, the Laplacian is
// L = diag(W·1) − W. [Blocks], [Nearest], [FromEdges] and [FromWeights] each build a
// graph, and check their input.
package graph

import "slices"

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

// Edges returns the graph's own edges, without copying. The caller must not change them.
func (g *Graph) Edges() []Edge { return slices.Clip(g.edges) }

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
