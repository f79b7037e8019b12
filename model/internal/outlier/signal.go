package outlier

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

// addNeighbours adds c·W·X to dst. Support marks the rows of X
// that may differ from zero, and the others cost next to nothing.
func addNeighbours(dst *core.Matrix, c float32, g *graph.Graph, x *core.Matrix, support []bool) {
	for _, e := range g.Edges() {
		if support[e.To] {
			core.AddScaled(dst.Row(int(e.From)), c*e.Weight, x.Row(int(e.To)))
		}
		if support[e.From] {
			core.AddScaled(dst.Row(int(e.To)), c*e.Weight, x.Row(int(e.From)))
		}
	}
}

// roughness returns tr(XᵀLX): the sum over the edges of their weight times the
// squared distance between the rows at their ends.
func roughness(g *graph.Graph, x *core.Matrix) float64 {
	var sum float64
	for _, e := range g.Edges() {
		var squared float32
		b := x.Row(int(e.To))
		for k, a := range x.Row(int(e.From)) {
			squared += (a - b[k]) * (a - b[k])
		}
		sum += float64(e.Weight * squared)
	}
	return sum
}
