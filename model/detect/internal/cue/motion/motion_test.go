package motion

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

var grid = core.Grid{Cols: 45, Rows: 30}

func TestSensitivityIsARateOfFalseEvents(t *testing.T) {
	rng, peaks := rand.New(rand.NewPCG(1, 1)), make([]float32, 200_000)
	for i := range peaks {
		peaks[i] = 0.3 + 0.2*float32(rng.ExpFloat64())
	}
	fitted, hours := fitTail(slices.Clone(peaks)), float64(len(peaks))*rarity.TailSpan.Hours()
	for sensitivity, want := range map[float64]float64{0.5: 2, 0.75: 20, 1: 200} {
		over := slices.DeleteFunc(slices.Clone(peaks), func(p float32) bool { return p <= fitted.Level(sensitivity) })
		require.InEpsilon(t, want, float64(len(over))/hours, 0.2)
	}
}

func TestTheSampleIsBoundedAndFavoursActivity(t *testing.T) {
	s := newSample()
	record := func(segments, blocks int) {
		frame := make([]flow.Observation, blocks)
		for range segments * segmentFrames {
			s.add(flow.Frame{Observations: frame, Elapsed: cue.Interval})
		}
	}
	record(2000, 150)
	record(2000, 2)
	require.Len(t, s.segments, maxSegments)
	require.Greater(t, size(s.segments), maxSegments*segmentFrames*150*9/10)
}

func TestATrustedPlaceIsUsualThereAlone(t *testing.T) {
	cells := grid.Cells()
	p := places{
		Stay: make([]float32, cells), Presence: slices.Repeat([]float32{1}, cells), Heading: slices.Repeat([]float32{1}, flow.Headings*cells),
	}
	rightwards := flow.Observation{Cell: 100, VX: 20 * flow.VelocityScale, Weight: 255}
	p.allow(grid, []*flow.Segment{{Observations: slices.Repeat([]flow.Observation{rightwards}, 5)}})
	require.Zero(t, p.Presence[100]+p.oddHeading(&rightwards))

	leftwards, elsewhere := rightwards, rightwards
	leftwards.VX, elsewhere.Cell = -rightwards.VX, 120
	require.EqualValues(t, 3, p.oddHeading(&leftwards)+p.oddHeading(&elsewhere)+p.Presence[120])
}
