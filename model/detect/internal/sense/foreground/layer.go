package foreground

import (
	"encoding/binary"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/internal/raster"
)

// A Layer is a frame's foreground at one scale.
type Layer struct {
	Grid core.Grid
	// Sparse is the tracker's e, and Area counts the foreground pixels of each cell.
	Sparse []uint8
	Area   []int32

	ignored []bool
	// previous is the last frame's Sparse, and change how far each cell is from that.
	previous []uint8
	change   []int32
}

func newLayer(grid core.Grid, ignored []bool) Layer {
	blank := slices.Repeat([]uint8{simd.Bias}, grid.Cells()*blockPixels)
	return Layer{
		Grid: grid, Sparse: blank, Area: make([]int32, grid.Cells()),
		ignored: ignored, previous: slices.Clone(blank), change: make([]int32, grid.Cells()),
	}
}

func (l *Layer) occupied(cell int) bool { return l.Area[cell] >= blockPixels/8 && !l.ignored[cell] }

// Moving reports whether a cell holds foreground that has just changed.
func (l *Layer) Moving(cell int) bool { return l.occupied(cell) && l.change[cell] >= blockPixels }

// Reduction is how many times smaller each way a [Reduced] layer is.
const Reduction = 4

// A Reduced layer shows large things at a size whose movement a block can follow.
type Reduced struct {
	Layer
	blank []uint8
	// areas counts the fine layer's foreground pixels under each cell.
	areas []int32
}

// NewReduced returns one for the layers of a grid.
func NewReduced(fine core.Grid) *Reduced {
	grid := core.Grid{Cols: (fine.Cols + Reduction - 1) / Reduction, Rows: (fine.Rows + Reduction - 1) / Reduction}
	layer := newLayer(grid, make([]bool, grid.Cells()))
	return &Reduced{layer, slices.Clone(layer.Sparse), make([]int32, grid.Cells())}
}

// Wanted reports whether a layer has anything so large that it fills much of a reduced cell.
func (r *Reduced) Wanted(fine *Layer) bool {
	const largeArea = Reduction * Reduction * blockPixels * 3 / 4
	clear(r.areas)
	for row := range fine.Grid.Rows {
		areas := r.areas[row/Reduction*r.Grid.Cols:]
		for col, area := range fine.Area[row*fine.Grid.Cols:][:fine.Grid.Cols] {
			areas[col/Reduction] += area
		}
	}
	return slices.Max(r.areas) >= largeArea
}

// Load averages the occupied cells of a layer down.
func (r *Reduced) Load(fine *Layer) {
	r.Sparse, r.previous = r.previous, r.Sparse
	copy(r.Sparse, r.blank)
	from, to := fine.Grid.Size().X, r.Grid.Size().X
	for cell := range fine.Area {
		if !fine.occupied(cell) {
			continue
		}
		at := fine.Grid.Bounds(cell).Min
		for y := at.Y; y < at.Y+core.BlockSide; y += Reduction {
			pair := r.Sparse[y/Reduction*to+at.X/Reduction:]
			pair[0], pair[1] = averageSquares(fine.Sparse[y*from+at.X:], from)
		}
	}
	raster.CountBlocks(r.Grid, r.Area, r.Sparse, 2*foregroundLevel)
	raster.CompareBlocks(r.Grid, r.change, r.Sparse, r.previous)
}

// averageSquares returns the means of two 4×4 squares that lie side by side. It adds
// eight pixels at a time, in the four 16-bit parts of a word.
func averageSquares(pix []uint8, stride int) (left, right uint8) {
	const evenBytes = 0x00ff00ff00ff00ff
	var sums uint64
	for row := range Reduction {
		word := binary.LittleEndian.Uint64(pix[row*stride:])
		sums += word&evenBytes + word>>8&evenBytes
	}
	sums += sums >> 16
	return uint8(uint16(sums) / 16), uint8(uint16(sums>>32) / 16)
}
