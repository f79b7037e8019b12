package armed

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// strongestOf returns the highest value of a thing of 3×3 blocks, given its velocity in each frame.
func strongestOf(isArmed bool, velocity func(frame int) int16) (most float32) {
	grid := core.Grid{Cols: 8, Rows: 8}
	f := &cue.Frame{Armed: slices.Repeat([]bool{isArmed}, grid.Cells()), Frame: &sense.Frame{
		Pix: make([]uint8, 64*64), Background: make([]uint8, 64*64), Foreground: make([]float32, grid.Cells()), Focus: 1, Elapsed: sense.Interval,
	}}
	for i := range f.Pix {
		f.Pix[i] = uint8(50 + 100*(i/2%2))
	}
	c := New(grid)
	for frame := range 30 {
		f.Observations = nil
		for i := range uint16(9) {
			f.Observations = append(f.Observations, flow.Observation{Cell: 18 + i/3*8 + i%3, VX: velocity(frame) * flow.VelocityScale, Weight: 255})
		}
		for _, r := range c.Read(f) {
			most = max(most, r.Value)
		}
	}
	return most
}

func TestOnlyMovementThatGetsSomewhereIsReal(t *testing.T) {
	walks := func(int) int16 { return 20 }
	require.Greater(t, strongestOf(true, walks), float32(1))
	require.Zero(t, strongestOf(false, walks))
	require.Less(t, strongestOf(true, func(frame int) int16 { return int16(20 - 40*(frame/3%2)) }), float32(1), "it sways")
}
