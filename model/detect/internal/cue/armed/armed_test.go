package armed

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/figure"
)

func TestItReadsWhatTouchesAnArmedCellAndALossOfSight(t *testing.T) {
	grid := core.Grid{Cols: 8, Rows: 8}
	inside, outside := figure.Figure{Cells: image.Rect(1, 1, 3, 4), Progress: 2},
		figure.Figure{Cells: image.Rect(3, 1, 5, 4), Progress: 3}
	c, f := New(grid), &cue.Frame{Frame: &sense.Frame{Figures: []figure.Figure{outside, inside}}}
	require.Empty(t, c.Read(f))

	f.Armed = make([]bool, grid.Cells())
	f.Armed[3*grid.Cols+2] = true
	require.Equal(t, []cue.Reading{cue.Over(grid, inside.Cells, 0, 2, intruder)}, c.Read(f))

	f.Figures, f.Blinded = nil, true
	require.True(t, c.Read(f)[0].Cause.Blinds)
}
