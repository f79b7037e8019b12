package coarse

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

var grid = core.Grid{Cols: 44, Rows: 32}

// peaks returns the most of each measure, after two seconds of a thing over some cells. A speed of
// zero is no movement at all.
func peaks(cells image.Rectangle, speed int16, excused bool) (most [2]float32) {
	f := &cue.Frame{
		Frame: &sense.Frame{Elapsed: sense.Interval, Age: time.Hour, Foreground: make([]float32, grid.Cells())},
	}
	for cell := range grid.Cells() {
		at := grid.Locate(cell)
		f.Excused = append(f.Excused, excused)
		if !at.In(cells) {
			continue
		}
		f.Foreground[cell] = 50
		if speed > 0 {
			f.Observations = append(f.Observations, flow.Observation{Cell: uint16(cell), Weight: 255})
		}
		if speed > 0 && at.X%4 == 0 && at.Y%4 == 0 {
			f.Coarse = append(f.Coarse, flow.Observation{
				Cell: uint16(at.Y/4*11 + at.X/4), VX: speed * flow.VelocityScale / 4, Weight: 255,
			})
		}
	}
	c := New(grid)
	for range 20 {
		for _, r := range c.Read(f) {
			most[r.Measure] = max(most[r.Measure], r.Value)
		}
	}
	return most
}

func TestItReadsTheMassAndTheSpeedOfLargeThingsThatMove(t *testing.T) {
	near := image.Rect(8, 8, 24, 24)
	most := peaks(near, 100, false)
	require.InEpsilon(t, 50, most[mass], 0.05)
	require.InEpsilon(t, 100, most[speed], 0.15)
	require.Zero(t, peaks(image.Rect(8, 8, 9, 9), 100, false), "a speck")
	require.Zero(t, peaks(near, 0, false), "a patch of light")
	require.Zero(t, peaks(near, 100, true), "what was marked normal")
}
