// Package lattice builds the graph of a video's moving blocks, in space and in time.
package lattice

import (
	"image"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

// A Block is a cell of a grid, with how far its content has moved since the
// previous frame, in cells.
type Block struct {
	Cell   int
	DX, DY float32
}

// A Lattice links some of the blocks of each frame to those around them, and to
// those of the previous frame that their content came from. Its edges number a
// frame's blocks in the order given.
type Lattice struct {
	// Spatial joins each block to its eight neighbours, with weight 1.
	Spatial []graph.Edge
	// Temporal leads from a block to as many as four of the previous frame. A
	// block's weights, if it has any, sum to 1.
	Temporal []graph.Edge

	grid core.Grid
	// current and previous map a cell to its block's number plus one.
	current, previous []int32
}

// New returns a lattice that has seen no frame.
func New(grid core.Grid) *Lattice {
	return &Lattice{grid: grid, current: make([]int32, grid.Cells()), previous: make([]int32, grid.Cells())}
}

// Advance replaces the edges with those of the next frame.
func (l *Lattice) Advance(blocks []Block) {
	l.current, l.previous = l.previous, l.current
	clear(l.current)
	l.Spatial, l.Temporal = l.Spatial[:0], l.Temporal[:0]
	for i, b := range blocks {
		l.current[b.Cell] = int32(i + 1)
	}
	for i, b := range blocks {
		at := l.grid.Locate(b.Cell)
		for _, step := range [...]image.Point{{1, 0}, {-1, 1}, {0, 1}, {1, 1}} {
			if cell, ok := l.grid.Cell(at.X+step.X, at.Y+step.Y); ok && l.current[cell] > 0 {
				l.Spatial = append(l.Spatial, graph.Edge{From: int32(i), To: l.current[cell] - 1, Weight: 1})
			}
		}
		l.linkOrigin(int32(i), float32(at.X)-b.DX, float32(at.Y)-b.DY)
	}
}

// linkOrigin shares a block's temporal weight among the earlier blocks around
// the point (x, y), by their overlap with a block there.
func (l *Lattice) linkOrigin(block int32, x, y float32) {
	left, top := floor(x), floor(y)
	across := [2]float32{float32(left+1) - x, x - float32(left)}
	down := [2]float32{float32(top+1) - y, y - float32(top)}
	first := len(l.Temporal)
	var total float32
	for j, height := range down {
		for i, width := range across {
			const sliver = 0.02
			cell, ok := l.grid.Cell(left+i, top+j)
			if ok && l.previous[cell] > 0 && width*height > sliver {
				edge := graph.Edge{From: block, To: l.previous[cell] - 1, Weight: width * height}
				l.Temporal = append(l.Temporal, edge)
				total += width * height
			}
		}
	}
	for i := first; i < len(l.Temporal); i++ {
		l.Temporal[i].Weight /= total
	}
}

// floor is exact enough, and quicker than math.Floor, for a place near the grid.
func floor(x float32) int {
	const lift = 1024
	return int(x+lift) - lift
}

// AddTo adds the latest frame's edges to g, scaled by the two weights. There the
// frame's blocks are the nodes from first on, and those of the frame before are
// the nodes from previous on. A weight of zero leaves its edges out.
func (l *Lattice) AddTo(g *graph.Graph, first, previous int, spatial, temporal float32) {
	if spatial > 0 {
		for _, e := range l.Spatial {
			g.Connect(first+int(e.From), first+int(e.To), spatial*e.Weight)
		}
	}
	if temporal > 0 {
		for _, e := range l.Temporal {
			g.Connect(first+int(e.From), previous+int(e.To), temporal*e.Weight)
		}
	}
}
