package eval

import (
	"cmp"
	"image"
	"image/color"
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
	bounds := mask.Bounds()
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			if grey, _ := color.GrayModel.Convert(mask.At(bounds.Min.X+x, bounds.Min.Y+y)).(color.Gray); grey.Y > 0 {
				cell, _ := grid.Cell(x*grid.Cols/bounds.Dx(), y*grid.Rows/bounds.Dy())
				marked[cell]++
				total++
			}
		}
	}
	covered := 0
	for _, b := range slices.SortedFunc(slices.Values(blocks), func(a, b detect.BlockScore) int { return cmp.Compare(b.Score, a.Score) }) {
		if covered += marked[b.Cell]; float64(covered) >= neededCover*float64(total) {
			return float64(b.Score), total > 0
		}
	}
	if total == 0 {
		return 0, false
	}
	return -1, true
}
