package raster

import (
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
)

// CountBlocks sets, for each cell, the number of pixels of a frame that differ
// from [simd.Bias] by more than level.
func CountBlocks(g core.Grid, counts []int32, pix []uint8, level uint8) {
	width := g.Size().X
	for row := range g.Rows {
		simd.BlockCount(counts[row*g.Cols:][:g.Cols], pix[row*core.BlockSide*width:], width, level)
	}
}

// SumBlocks sets, for each cell, the sum of a frame's pixels. It needs a row of
// blocks that is black.
func SumBlocks(g core.Grid, sums []int32, pix, black []uint8) {
	width := g.Size().X
	for row := range g.Rows {
		simd.BlockSAD(sums[row*g.Cols:][:g.Cols], pix[row*core.BlockSide*width:], black, width)
	}
}

// CompareBlocks sets, for each cell, the sum of absolute differences between
// two frames.
func CompareBlocks(g core.Grid, sums []int32, a, b []uint8) {
	width := g.Size().X
	for row := range g.Rows {
		start := row * core.BlockSide * width
		simd.BlockSAD(sums[row*g.Cols:][:g.Cols], a[start:], b[start:], width)
	}
}

// Blur smooths a map with one value for each cell, in place, by a Gaussian of
// sigma cells. The kernel's peak is 1, so that counts stay counts, and nothing
// lies beyond the border.
func Blur(g core.Grid, values []float32, sigma float64) {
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
