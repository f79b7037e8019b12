package core

import (
	"image"
	"math"

	"github.com/oddcam/oddcam/core/simd"
)

// BlockSide is the side of a block, in pixels.
const BlockSide = simd.BlockSide

// A Grid divides a frame into whole blocks, numbered row by row. A block's
// number is its cell.
type Grid struct {
	Cols, Rows int
}

// FitGrid returns the grid of about the given number of pixels that has the
// aspect of size.
func FitGrid(size image.Point, pixels int) Grid {
	const fewest = 3 // blocks along a side: one with a neighbour on either hand
	cells := float64(pixels) / (BlockSide * BlockSide)
	rows := math.Round(math.Sqrt(cells * float64(size.Y) / float64(size.X)))
	rows = min(max(rows, fewest), math.Floor(cells/fewest))
	return Grid{Cols: int(math.Round(cells / rows)), Rows: int(rows)}
}

// Cells returns the number of blocks.
func (g Grid) Cells() int { return g.Cols * g.Rows }

// Size returns the size of a frame, in pixels.
func (g Grid) Size() image.Point { return image.Pt(g.Cols, g.Rows).Mul(BlockSide) }

// Locate returns a cell's column and row.
func (g Grid) Locate(cell int) image.Point {
	row := int(uint32(cell) / uint32(g.Cols)) // which is quicker than in 64 bits
	return image.Pt(cell-row*g.Cols, row)
}

// Cell returns the cell at a column and row, and whether there is one.
func (g Grid) Cell(col, row int) (int, bool) {
	return row*g.Cols + col, uint(col) < uint(g.Cols) && uint(row) < uint(g.Rows)
}

// Bounds returns the pixels that a cell covers.
func (g Grid) Bounds(cell int) image.Rectangle {
	at := g.Locate(cell).Mul(BlockSide)
	return image.Rectangle{at, at.Add(image.Pt(BlockSide, BlockSide))}
}

// Blur smooths a map with one value for each cell, in place, by a Gaussian of
// sigma cells. The kernel's peak is 1, so that counts stay counts, and nothing
// lies beyond the border.
func (g Grid) Blur(values []float32, sigma float64) {
	radius := int(math.Ceil(3 * sigma))
	kernel := make([]float32, 2*radius+1)
	for i := range kernel {
		d := float64(i-radius) / sigma
		kernel[i] = float32(math.Exp(-d * d / 2))
	}
	stride := g.Cols + 2*radius
	padded := make([]float32, stride*(g.Rows+2*radius))
	line := make([]float32, stride)
	for row := range g.Rows {
		copy(line[radius:], values[row*g.Cols:][:g.Cols])
		simd.Combine(padded[(row+radius)*stride:][:g.Cols], line, 1, kernel)
	}
	clear(values)
	for row := range g.Rows {
		simd.Combine(values[row*g.Cols:][:g.Cols], padded[row*stride:], stride, kernel)
	}
}
