package motion

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

var grid = core.Grid{Cols: 45, Rows: 30}

func TestTheLevelIsPassedTwiceInABusyHour(t *testing.T) {
	rng, peaks := rand.New(rand.NewPCG(1, 1)), make([]float32, 200_000)
	for i := range peaks {
		peaks[i] = 0.3 + 0.2*float32(rng.ExpFloat64())
	}
	level, hours := fitTail(slices.Clone(peaks)).level(), float64(len(peaks))*segmentSpan.Hours()
	over := slices.DeleteFunc(peaks, func(p float32) bool { return p <= level })
	require.InEpsilon(t, 2, float64(len(over))/hours, 0.2)
}

func TestTheSampleIsBoundedAndFavoursActivity(t *testing.T) {
	s := newSample()
	record := func(segments, blocks int) {
		frame := make([]flow.Observation, blocks)
		for range segments * segmentFrames {
			s.add(flow.Frame{Observations: frame, Elapsed: sense.Interval})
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
		Presence: slices.Repeat([]float32{1}, cells), Heading: slices.Repeat([]float32{1}, flow.Headings*cells),
	}
	rightwards := flow.Observation{Cell: 100, VX: 20 * flow.VelocityScale, Weight: 255}
	p.allow(grid, []*flow.Segment{{Observations: slices.Repeat([]flow.Observation{rightwards}, 5)}})
	require.Zero(t, p.Presence[100]+p.oddHeading(&rightwards))

	leftwards, elsewhere := rightwards, rightwards
	leftwards.VX, elsewhere.Cell = -rightwards.VX, 120
	require.EqualValues(t, 3, p.oddHeading(&leftwards)+p.oddHeading(&elsewhere)+p.Presence[120])
}
