package memory

import (
	"image"
	"iter"
	"math"

	"github.com/oddcam/oddcam/core"
)

// Places returns how many places a picture has across and down. They are about square,
// eight to its shorter side and at most sixteen to the longer.
func Places(grid core.Grid) image.Point {
	const shorter = 8
	aspect := float64(max(grid.Cols, grid.Rows)) / float64(min(grid.Cols, grid.Rows))
	longer := int(math.Round(shorter * min(aspect, 2)))
	if grid.Rows > grid.Cols {
		return image.Pt(shorter, longer)
	}
	return image.Pt(longer, shorter)
}

// places divides a grid's cells among them. In a coarse grid, some places have none.
type places struct {
	size, cells image.Point
	of          []uint8
}

func newPlaces(grid core.Grid) places {
	p := places{size: Places(grid), cells: image.Pt(grid.Cols, grid.Rows)}
	for cell := range grid.Cells() {
		at := p.at(grid.Locate(cell))
		p.of = append(p.of, uint8(at.Y*p.size.X+at.X))
	}
	return p
}

func (p *places) count() int { return p.size.X * p.size.Y }

// at returns the place that holds the middle of a cell.
func (p *places) at(cell image.Point) image.Point {
	return image.Pt((2*cell.X+1)*p.size.X/(2*p.cells.X), (2*cell.Y+1)*p.size.Y/(2*p.cells.Y))
}

// within yields the places of some cells, which must be in the grid.
func (p *places) within(cells image.Rectangle) iter.Seq[int] {
	return func(yield func(int) bool) {
		first := int(p.of[cells.Min.Y*p.cells.X+cells.Min.X])
		across := int(p.of[cells.Min.Y*p.cells.X+cells.Max.X-1]) - first
		last := int(p.of[(cells.Max.Y-1)*p.cells.X+cells.Min.X])
		for row := first; row <= last; row += p.size.X {
			for place := row; place <= row+across; place++ {
				if !yield(place) {
					return
				}
			}
		}
	}
}
