package coarse

import (
	"image"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// A layout divides a grid into square places of whole cells.
type layout struct {
	size image.Point
	// placeOf has each cell's place.
	placeOf []uint16
}

func newLayout(grid core.Grid, side int) layout {
	l := layout{size: image.Pt((grid.Cols+side-1)/side, (grid.Rows+side-1)/side)}
	for cell := range grid.Cells() {
		at := grid.Locate(cell).Div(side)
		l.placeOf = append(l.placeOf, uint16(at.Y*l.size.X+at.X))
	}
	return l
}

func (l layout) newMap() []float32 { return make([]float32, l.size.X*l.size.Y) }

// A pool averages values over the 3×3 places round each, and over time. Places beyond
// the picture count as zero.
type pool struct {
	size  image.Point
	means []float32
	// fresh has the latest frame's values, and across their sums along each row.
	fresh, across []float32
}

func newPool(l layout) pool {
	// There is a row of zeros above and below across.
	return pool{size: l.size, means: l.newMap(), fresh: l.newMap(), across: make([]float32, l.size.X*(l.size.Y+2))}
}

// advance takes in the fresh values, keeps a share of the means before, and clears fresh.
func (p *pool) advance(kept float32) {
	width := p.size.X
	for start := 0; start < len(p.fresh); start += width {
		row, sums := p.fresh[start:][:width], p.across[start+width:][:width]
		copy(sums, row)
		for x := 1; x < width; x++ {
			sums[x] += row[x-1]
			sums[x-1] += row[x]
		}
	}
	above := p.across[:len(p.means)]
	level := p.across[width:][:len(p.means)]
	below := p.across[2*width:][:len(p.means)]
	share := (1 - kept) / 9
	for i, mean := range p.means {
		p.means[i] = scalar.Flush(kept*mean + share*(above[i]+level[i]+below[i]))
	}
	clear(p.fresh)
}
