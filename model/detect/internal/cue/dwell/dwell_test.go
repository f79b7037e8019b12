package dwell

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/change"
)

// value returns that of a thing of clarity 1, in a frame that stands for some time.
func value(t change.Thing, elapsed time.Duration) float32 {
	t.Cells, t.Clarity = image.Rect(1, 1, 3, 3), 1
	for _, r := range New(core.Grid{Cols: 8, Rows: 6}).Read(&cue.Frame{Frame: &sense.Frame{Elapsed: elapsed,
		Things: []change.Thing{t}}}) {
		return r.Value
	}
	return 0
}

func TestAThingCountsForMoreTheLongerItStaysOrHadBeenThere(t *testing.T) {
	for want, thing := range map[float32]change.Thing{
		0: {Stay: 20 * time.Second}, 1: {Stay: leastStay}, 2: {Stay: time.Hour},
	} {
		require.InDelta(t, want, value(thing, sense.Interval), 0.01)
	}
	require.Zero(t, value(change.Thing{Gone: true, Stay: 20 * time.Second, Before: 5 * time.Minute}, sense.Interval))
	require.Zero(t, value(change.Thing{Gone: true, Stay: 3 * time.Second, Before: familiar}, sense.Interval))
	require.InDelta(t, 2, value(change.Thing{Gone: true, Stay: 20 * time.Second, Before: familiar}, sense.Interval), 0.01)
}

func TestWhatASlowCameraHasSeenOnceCountsForHalf(t *testing.T) {
	require.InDelta(t, 1, value(change.Thing{Stay: time.Hour}, time.Hour), 0.01)
}
