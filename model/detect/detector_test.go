package detect

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/scene"
)

const second = time.Second

func TestLearnsAsItWatchesAndRaisesOneEvent(t *testing.T) {
	settings := DefaultSettings()
	settings.Warmup = 10 * second
	s := cold(t, settings)
	s.play(scene.New(3, 15*second), 28*second, nil)

	require.Equal(t, []State{Learning, Watching}, s.states)
	require.Len(t, s.started(), 1)
	first, last := s.changes[0], s.changes[len(s.changes)-1]
	require.Equal(t, []Phase{Started, Updated, Ended}, []Phase{first.Phase, s.changes[1].Phase, last.Phase})
	require.Equal(t, first.Serial, last.Serial)
	require.InDelta(t, 157, last.FirstFrame, 6)
	require.InDelta(t, 215, last.LastFrame, 10)
	require.Equal(t, TooFast, last.Cause)
	require.InEpsilon(t, 4, last.SpeedRatio, 0.4)
	require.True(t, first.Boxes[0].In(image.Rect(0, 155, 60, 220)),
		"the cyclist enters at the bottom left, not %v", first.Boxes)
}

func TestScoresAreReproducibleAndCausal(t *testing.T) {
	settings := DefaultSettings()
	settings.Warmup = 4 * second
	a, b := cold(t, settings), cold(t, settings)
	a.play(scene.New(3), 12*second, nil)
	b.play(scene.New(3, 10*second), 12*second, nil)
	require.Positive(t, a.scores[99])
	require.Equal(t, a.scores[:100], b.scores[:100])
	require.NotEqual(t, a.scores, b.scores)
}

func TestSpeedsMeanTheSameAtAnyFrameRate(t *testing.T) {
	for _, step := range []time.Duration{80 * time.Millisecond, 200 * time.Millisecond} {
		s := warm(t, DefaultSettings())
		s.step = step
		s.play(scene.New(2, 4*second), 7*second, nil)
		require.Len(t, s.started(), 1)
		require.InDelta(t, 4.7, s.changes[0].FirstTime.Seconds(), 0.6)
	}
}

func TestAllocatesNothingOnceWarm(t *testing.T) {
	s, sc := warm(t, DefaultSettings()), scene.New(2, second, 16*second)
	s.play(sc, 15*second, nil)
	var changes int
	frame := func() {
		s.now += Interval
		r, _ := s.Process(Frame{Pix: sc.Draw(s.picture, s.now).Pix, Time: s.now})
		changes += len(r.Changes)
	}
	require.Zero(t, testing.AllocsPerRun(120, frame))
	require.Greater(t, changes, 2, "an event should have started and ended meanwhile")
}

func TestALongAnomalyIsOneEventAndStaysAnomalous(t *testing.T) {
	long(t)
	settings := DefaultSettings()
	settings.RefitPeriod = 10 * second
	s, race := warm(t, settings), scene.New(2)
	for ride := second; ride < 3*time.Minute; ride += second {
		race.Rides = append(race.Rides, ride)
	}
	s.play(race, 3*time.Minute, nil)
	require.Positive(t, s.view.fitter.Refits())
	require.Len(t, s.started(), 1)
	require.Less(t, len(s.changes), 12)
	require.Greater(t, slices.Min(s.scores[50:]), float32(1.5))
}

func TestAQuietNightDoesNotEraseTheDay(t *testing.T) {
	long(t)
	settings := DefaultSettings()
	settings.RefitPeriod = 10 * second
	s := warm(t, settings)
	s.play(nobody(), 8*time.Minute, nil) // longer than the sample
	require.Equal(t, []State{Watching}, s.states)
	s.play(scene.New(2, s.now+20*second), 24*second, nil)
	require.Len(t, s.started(), 1)
	require.Greater(t, s.changes[0].FirstTime, 8*time.Minute+20*second)
}

func TestSensitivityZonesAndMasks(t *testing.T) {
	left, right := Polygon{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}}, Polygon{{0.6, 0}, {1, 0}, {1, 1}, {0.6, 1}}
	ride := func(change func(*Settings)) *showing {
		settings := DefaultSettings()
		change(&settings)
		s := warm(t, settings)
		s.play(scene.New(2, second), 8*second, nil)
		return s
	}
	usual := ride(func(*Settings) {})
	keen := ride(func(s *Settings) { s.Sensitivity = 0.75 })
	// A score is a strength over a threshold, which falls by the same step for each tenfold.
	keener := ride(func(s *Settings) { s.Sensitivity = 1 })
	require.Greater(t, keen.scores[30], usual.scores[30])
	require.InEpsilon(t, 1/usual.scores[30]-1/keen.scores[30], 1/keen.scores[30]-1/keener.scores[30], 1e-3)

	masked := ride(func(s *Settings) { s.Ignore = []Polygon{left} })
	require.GreaterOrEqual(t, masked.changes[0].Boxes[0].Min.X, 180)

	zoned := ride(func(s *Settings) {
		s.Sensitivity, s.Zones = 0, []Zone{
			{Name: "left", Polygon: left}, {Name: "right", Polygon: right, Sensitivity: new(0.5)},
		}
	})
	require.Len(t, zoned.started(), 1)
	require.Equal(t, []ZoneSet{0b01, 0b11}, []ZoneSet{zoned.changes[0].Zones, zoned.changes[len(zoned.changes)-1].Zones})
	require.Less(t, zoned.scores[30], 0.7*usual.scores[30])
	require.Equal(t, usual.scores[65], zoned.scores[65])
}

func TestRefusesBadInput(t *testing.T) {
	_, err := New(core.Grid{Cols: 1000, Rows: 1000}, DefaultSettings())
	require.ErrorContains(t, err, "1000×1000")
	_, err = New(sceneGrid, Settings{})
	require.ErrorContains(t, err, "warmup")

	s := cold(t, DefaultSettings())
	_, err = s.Process(Frame{Pix: make([]uint8, 10)})
	require.ErrorContains(t, err, "10 pixels")
	s.play(nobody(), 2*second, nil)
	require.ErrorIs(t, s.Refit(t.Context()), ErrTooLittleMotion)
}
