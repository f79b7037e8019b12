package eval

import (
	"cmp"
	"image"
	"image/draw"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
)

// neededCover is the share of an anomaly's pixels that must be flagged.
const neededCover = 0.4

// PixelScore scores a frame by the pixel-level criterion, given a mask of any
// size that is bright on the anomaly.
//
// An anomalous frame scores the highest threshold at which its flagged blocks
// cover 40% of the mask, or −1 if they never do. A normal frame scores its
// highest block, since any flagged block is a false alarm.
func PixelScore(grid core.Grid, blocks []detect.BlockScore, mask image.Image) (score float64, anomalous bool) {
	marked, total := make([]int, grid.Cells()), 0
	for i, bright := range markedPixels(mask) {
		if bright {
			marked[cellOf(grid, mask.Bounds().Size(), i)]++
			total++
		}
	}
	covered := 0
	for _, b := range slices.SortedFunc(slices.Values(blocks), func(a, b detect.BlockScore) int {
		return cmp.Compare(b.Score, a.Score)
	}) {
		covered += marked[b.Cell]
		if float64(covered) >= neededCover*float64(total) {
			return float64(b.Score), total > 0
		}
	}
	if total == 0 {
		return 0, false
	}
	return -1, true
}

// markedPixels returns whether each pixel of a mask is bright, row by row.
func markedPixels(mask image.Image) []bool {
	grey := image.NewGray(image.Rectangle{Max: mask.Bounds().Size()})
	draw.Draw(grey, grey.Rect, mask, mask.Bounds().Min, draw.Src)
	marked := make([]bool, len(grey.Pix))
	for i, p := range grey.Pix {
		marked[i] = p > 0
	}
	return marked
}

// cellOf returns the cell over the i-th pixel of a picture of any size.
func cellOf(grid core.Grid, size image.Point, i int) int {
	cell, _ := grid.Cell(i%size.X*grid.Cols/size.X, i/size.X*grid.Rows/size.Y)
	return cell
}
