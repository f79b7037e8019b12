package raster_test

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/internal/raster"
)

func TestBlurSpreadsAPointAsAGaussian(t *testing.T) {
	grid := core.Grid{Cols: 40, Rows: 9}
	values := make([]float32, grid.Cells())
	values[2*grid.Cols+1] = 1
	raster.Blur(grid, values, 2)
	require.InDelta(t, 1, values[2*grid.Cols+1], 1e-6)
	require.InDelta(t, math.Exp(-(9.0+4)/8), values[4*grid.Cols+4], 1e-6)
	require.Zero(t, values[2*grid.Cols-1], "wrapped round the border")
}

func TestMatcherFindsAShiftToAFractionOfAPixel(t *testing.T) {
	grid := core.Grid{Cols: 12, Rows: 12}
	size := grid.Size()
	before, after := make([]uint8, size.X*size.Y), make([]uint8, size.X*size.Y)
	for i := range before {
		x, y := float64(i%size.X-44), float64(i/size.X-44)
		before[i] = uint8(128 + 100*math.Exp(-(x*x+y*y)/40))
	}
	current, reference := raster.NewPlane(grid), raster.NewPlane(grid)
	reference.Load(before)

	for _, shift := range [][2]float32{{0, 0}, {0.5, -0.25}, {-3, 2}, {16.25, -8}} {
		raster.Shift(after, before, size, shift[0], shift[1])
		current.Load(after)
		cell, _ := grid.Cell((44+int(shift[0]))/8, (44+int(shift[1]))/8)
		var m raster.Matcher
		m.Start(current, reference, cell, image.Point{})
		m.Scan(18, 3)
		dx, dy := m.Descend()
		require.InDeltaSlice(t, shift[:], []float32{dx, dy}, 0.15)
	}
}

func TestMatcherStaysInsideThePlane(t *testing.T) {
	grid := core.Grid{Cols: 3, Rows: 3}
	plane := raster.NewPlane(grid)
	for cell := range grid.Cells() {
		var m raster.Matcher
		m.Start(plane, plane, cell, image.Pt(1000, -1000))
		m.Scan(100, 50)
		m.Descend()
		require.Equal(t, image.Pt(raster.Reach, -raster.Reach), m.Best)
	}
}
