package eval

import (
	"image"
	"image/draw"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
)

func TestRegionsAndTracks(t *testing.T) {
	grid := core.Grid{Cols: 10, Rows: 10}
	var r Regions
	for frame := range 10 {
		// One thing drifts through cell 0, and one stands in cell 55.
		mask := image.NewGray(image.Rectangle{Max: grid.Size()})
		for _, box := range []image.Rectangle{image.Rect(frame/3, 0, 8+frame/3, 8), grid.Bounds(55)} {
			draw.Draw(mask, box, image.White, image.Point{}, draw.Src)
		}
		blocks := []detect.BlockScore{{Cell: 0, Score: 3}}
		if frame < 4 {
			blocks = append(blocks, detect.BlockScore{Cell: 99, Score: 2})
		}
		if frame == 5 {
			blocks = append(blocks, detect.BlockScore{Cell: 55, Score: 1})
		}
		r.Add(grid, blocks, mask)
	}
	// The second is found in one frame of ten, at the price of 0.4 false regions a frame.
	rbdc, tbdc := r.Criteria()
	require.InDelta(t, 0.4*0.5+0.6*0.55, rbdc, 1e-9)
	require.InDelta(t, 0.4*0.5+0.6*1, tbdc, 1e-9)
}
