package hours

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

func TestActivityIsTheShareOfAZoneThatHasLatelyMoved(t *testing.T) {
	c := New(core.Grid{Cols: 12, Rows: 9})
	read := func(elapsed time.Duration, cells ...uint16) []cue.Reading {
		f := &sense.Frame{Elapsed: elapsed}
		for _, cell := range cells {
			f.Observations = append(f.Observations, flow.Observation{Cell: cell, Weight: 255})
		}
		return c.Read(&cue.Frame{Frame: f})
	}
	require.Less(t, read(time.Second, 0, 1, 2)[0].Value, measure.Least, "a moment is no visit")
	readings := read(5*time.Minute, 0, 1, 2, 100)
	require.InDelta(t, 3.0/9, readings[0].Value, 0.01)
	require.InDelta(t, 1.0/9, readings[3].Value, 0.01)
	require.Empty(t, read(5*time.Minute))
	require.Less(t, read(time.Second, 0)[0].Value, measure.Least)
}
