package detect

import (
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

// skip lets some hours pass, of each of which a moment is seen.
func (s *showing) skip(hours int) {
	for range hours {
		s.clock = s.clock.Add(time.Hour)
		s.play(nobody(), 3*Interval, nil)
	}
}

// TestEachPartOfTheMemoryEarnsSomething has, for each, some footage in which it changes the number of events.
func TestEachPartOfTheMemoryEarnsSomething(t *testing.T) {
	long(t)
	for part, c := range map[Part]struct {
		play func(s *showing)
		// adds is how many events the part adds.
		adds int
	}{
		partRecurrence: {adds: -3, play: func(s *showing) {
			s.step = 5 * second
			s.play(nobody(), time.Minute, nil)
			for range 5 {
				s.play(nobody(), 40*second, bag)
				s.play(nobody(), 40*second, nil)
				s.skip(3)
			}
		}},
		partHistory: {adds: -2, play: func(s *showing) {
			s.step = time.Minute
			s.play(nobody(), 2*time.Hour, nil)
			for i := range 6 {
				s.play(nobody(), 2*time.Minute, box(image.Rect(0, 190, 14, 202).Add(image.Pt(20+50*i, 0)), 0))
				s.play(nobody(), time.Hour, nil)
			}
		}},
		partScene: {adds: 1, play: func(s *showing) {
			s.step = 30 * time.Minute
			s.play(nobody(), 30*time.Hour, nil)
			s.play(nobody(), 2*time.Hour, perPixel(func(x, y int, v float64, _ time.Duration) float64 {
				return v * (1 + 0.12*float64((x/20+y/20)%3-1)) // too faint to have an outline
			}))
		}},
		partHours: {adds: 1, play: func(s *showing) {
			for range 4 {
				s.play(scene.New(1), 35*second, nil)
				s.skip(24)
			}
			s.skip(12)
			s.play(scene.New(1), 35*second, nil)
		}},
	} {
		t.Run(string(part), func(t *testing.T) {
			t.Parallel()
			events := func(without Part) int {
				settings := DefaultSettings()
				settings.Recipe.Without = without
				s := cold(t, settings)
				s.clock = time.Date(2025, time.June, 2, 12, 0, 0, 0, time.UTC)
				c.play(s)
				return len(s.started())
			}
			require.Equal(t, c.adds, events("")-events(part))
		})
	}
}

func TestEachPartOfTheMotionCueChangesItsScores(t *testing.T) {
	seen := map[string]Part{}
	for _, part := range []Part{"", partTruncation, partSpatialEdges, partTemporalEdges, partOutliers, partDictionary} {
		settings := DefaultSettings()
		settings.Warmup, settings.Recipe.Without = 8*second, part
		s := cold(t, settings)
		s.play(scene.New(1, 9*second), 13*second, nil)
		other, isSame := seen[fmt.Sprint(s.scores)]
		require.False(t, isSame, "%q and %q", part, other)
		seen[fmt.Sprint(s.scores)] = part

		d, err := reopened(t, s.Detector)
		require.NoError(t, err)
		require.Equal(t, part, d.Model().Settings().Recipe.Without)
	}
}
