package scene

import (
	"image"
	"math"

	"github.com/oddcam/oddcam/core"
)

const (
	// A region is a square of regionSide pixels of the thumbnail, which is its whole
	// shorter side. Smaller regions cannot tell that usual parts do not go together.
	regionSide   = 32
	regionPixels = regionSide * regionSide
	// A tile is a square of tileSide pixels of the thumbnail, and a node of the graph.
	tileSide   = 4
	tilePixels = tileSide * tileSide
	// longestAspect bounds the number of regions.
	longestAspect = 2.5
)

// A thumbnail is the picture at a size that shows furniture and people, but not
// their detail.
type thumbnail struct {
	grid core.Grid
	size image.Point
	pix  []uint8
	// areas holds the part of the frame that each pixel stands for.
	areas []image.Rectangle
	// masked marks the pixels that touch an ignored cell.
	masked []bool
	// columns holds the sums down the frame's rows for one of the thumbnail's.
	columns []uint32
}

func newThumbnail(grid core.Grid) *thumbnail {
	aspect := float64(max(grid.Cols, grid.Rows)) / float64(min(grid.Cols, grid.Rows))
	size := image.Pt(tileSide*int(math.Round(min(aspect, longestAspect)*regionSide/tileSide)), regionSide)
	if grid.Rows > grid.Cols {
		size.X, size.Y = size.Y, size.X
	}
	t := &thumbnail{grid: grid, size: size, pix: make([]uint8, size.X*size.Y), masked: make([]bool, size.X*size.Y)}
	t.columns = make([]uint32, grid.Size().X)
	for i := range t.pix {
		x, y := i%size.X, i/size.X
		t.areas = append(t.areas, rescale(image.Rect(x, y, x+1, y+1), size, grid.Size()))
	}
	return t
}

// regions returns the corners of squares that cover the thumbnail, and overlap by
// half or more.
func (t *thumbnail) regions() []image.Point {
	spare := t.size.Sub(image.Pt(regionSide, regionSide))
	steps := (spare.X + spare.Y + regionSide/2 - 1) / (regionSide / 2)
	corners := []image.Point{{}}
	for i := 1; i <= steps; i++ {
		corners = append(corners, spare.Mul(i).Div(steps))
	}
	return corners
}

// rescale maps a rectangle between pictures of two sizes. The result is never empty.
func rescale(r image.Rectangle, from, to image.Point) image.Rectangle {
	x, y := r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y
	return image.Rect(x, y, max(x+1, r.Max.X*to.X/from.X), max(y+1, r.Max.Y*to.Y/from.Y))
}

// load averages a frame down.
func (t *thumbnail) load(frame []uint8) {
	width := t.grid.Size().X
	for y := range t.size.Y {
		areas := t.areas[y*t.size.X:][:t.size.X]
		clear(t.columns)
		// Of a tall area, every second row will do.
		step := min(1+areas[0].Dy()/6, 2)
		for row := areas[0].Min.Y; row < areas[0].Max.Y; row += step {
			for x, p := range frame[row*width:][:len(t.columns)] {
				t.columns[x] += uint32(p)
			}
		}
		for x, area := range areas {
			var total uint32
			for _, column := range t.columns[area.Min.X:area.Max.X] {
				total += column
			}
			count := uint32(area.Dx() * ((area.Dy() + step - 1) / step))
			t.pix[y*t.size.X+x] = uint8((total + count/2) / count)
		}
	}
}

func (t *thumbnail) mask(ignored []bool) {
	for i, area := range t.areas {
		t.masked[i] = false
		for row := area.Min.Y / core.BlockSide; row*core.BlockSide < area.Max.Y; row++ {
			for col := area.Min.X / core.BlockSide; col*core.BlockSide < area.Max.X; col++ {
				t.masked[i] = t.masked[i] || ignored[row*t.grid.Cols+col]
			}
		}
	}
}

// crop copies a region out of one of the thumbnail's planes.
func crop[T any](region *[regionPixels]T, plane []T, width int, corner image.Point) {
	for y := range regionSide {
		copy(region[y*regionSide:][:regionSide], plane[(corner.Y+y)*width+corner.X:])
	}
}
