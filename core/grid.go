package core

import (
	"image"
	"iter"
	"math"
	"slices"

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

// Covering returns the columns and rows of the blocks that some pixels touch.
func (g Grid) Covering(pixels image.Rectangle) image.Rectangle {
	cells := image.Rectangle{pixels.Min.Div(BlockSide), pixels.Max.Add(image.Pt(BlockSide-1, BlockSide-1)).Div(BlockSide)}
	return cells.Intersect(image.Rect(0, 0, g.Cols, g.Rows))
}

// Any reports whether some columns and rows have a cell that is marked.
func (g Grid) Any(marked []bool, cells image.Rectangle) bool {
	for row := cells.Min.Y; row < cells.Max.Y; row++ {
		if slices.Contains(marked[row*g.Cols:][cells.Min.X:cells.Max.X], true) {
			return true
		}
	}
	return false
}

// Picture returns the rows of a picture of the grid's size as an image, without copying.
func (g Grid) Picture(pix []uint8) *image.Gray {
	return &image.Gray{Pix: pix, Stride: g.Size().X, Rect: image.Rectangle{Max: g.Size()}}
}

// Within yields the cells of some columns and rows.
func (g Grid) Within(cells image.Rectangle) iter.Seq[int] {
	return func(yield func(int) bool) {
		for row := cells.Min.Y; row < cells.Max.Y; row++ {
			for col := cells.Min.X; col < cells.Max.X; col++ {
				if !yield(row*g.Cols + col) {
					return
				}
			}
		}
	}
}
