package detect

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

func weathers() map[string]effect {
	rng := rand.New(rand.NewPCG(1, 1))
	return map[string]effect{
		"dimmed":     perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return v / 2 }),
		"night mode": perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return v*v/350 + 3*rng.NormFloat64() }),
		"one lamp": perPixel(func(x, _ int, v float64, _ time.Duration) float64 {
			return v * (1 - 0.5/(1+math.Exp(float64(x-150)/15)))
		}),
		"cloud": perPixel(func(x, _ int, v float64, since time.Duration) float64 {
			return v * (1 - 0.4*math.Exp(-math.Pow((float64(x)+150-50*since.Seconds())/70, 2)))
		}),
		"shake": shifted(func(time.Duration) (dx, dy float32) { return 8*rng.Float32() - 4, 6*rng.Float32() - 3 }),
		"snow": func(picture *image.Gray, since time.Duration) {
			for flake := range 40 {
				x, y := flake*97%356, (flake*flake*31+int(since.Seconds()*float64(60+flake)))%236
				for i := range 9 {
					picture.Pix[(y+i/3)*picture.Stride+x+i%3] = 250
				}
			}
		},
	}
}

func TestWeatherRaisesNothingAndHidesNothing(t *testing.T) {
	long(t)
	for name, weather := range weathers() {
		t.Run(name, func(t *testing.T) {
			s, sc := warm(t, DefaultSettings()), scene.New(2, 11*second)
			s.play(sc, 3*second, nil)
			s.play(sc, 8*second, weather)
			require.Empty(t, s.changes)
			s.play(sc, 4*second, func(picture *image.Gray, since time.Duration) { weather(picture, since+8*second) })
			require.Len(t, s.started(), 1)
			require.Equal(t, []State{Watching}, s.states)
		})
	}
}

func TestCutsAndLostFramesRaiseNothing(t *testing.T) {
	s, sc := warm(t, DefaultSettings()), scene.New(2)
	var lost time.Duration
	s.play(sc, 10*second, func(picture *image.Gray, since time.Duration) {
		if since%(1500*time.Millisecond) == 0 {
			lost += 3 * Interval
		}
		sc.Draw(picture, since+lost)
	})
	s.play(scene.New(5), 3*second, nil)
	require.Empty(t, s.changes)
}

func TestAFaultyCameraIsAStateAndNoAnomaly(t *testing.T) {
	long(t)
	var stuck []uint8
	for _, c := range []struct {
		fault  effect
		length time.Duration
		want   []State
	}{
		{
			perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return 20 + v/100 }), 12 * second,
			[]State{Watching, Covered, Watching},
		},
		{func(picture *image.Gray, since time.Duration) {
			if since == 0 {
				stuck = slices.Clone(picture.Pix)
			}
			copy(picture.Pix, stuck)
		}, 8 * second, []State{Watching, Frozen, Watching}},
		{
			shifted(func(time.Duration) (dx, dy float32) { return 57, 35 }), 45 * second,
			[]State{Watching, Moved, Learning, Watching},
		},
	} {
		s, sc := warm(t, DefaultSettings()), scene.New(2)
		s.play(sc, 3*second, nil)
		s.play(sc, c.length, c.fault)
		s.play(sc, 3*second, nil)
		require.Equal(t, c.want, s.states)
		require.Empty(t, s.changes)
	}
}

func TestAViewThatComesBackNeedsNoWarmUp(t *testing.T) {
	long(t)
	s, sc := warm(t, DefaultSettings()), scene.New(2, 57*second)
	s.play(sc, 45*second, shifted(func(time.Duration) (dx, dy float32) { return 57, 35 }))
	s.play(sc, 15*second, nil)
	require.Equal(t, []State{Moved, Learning, Watching, Moved, Watching}, s.states[1:])
	require.Len(t, s.started(), 1)
}

// An encoder repeats a still picture exactly, from one key frame to the next.
func TestAStillSceneIsNotFrozen(t *testing.T) {
	long(t)
	s, empty := warm(t, DefaultSettings()), nobody()
	s.play(empty, 6*time.Minute, func(picture *image.Gray, since time.Duration) {
		empty.Draw(picture, since.Truncate(10*second))
	})
	require.Equal(t, []State{Watching}, s.states)
}

func TestABareFloorIsNeitherMovedNorCovered(t *testing.T) {
	bare := perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return min(v, 115) })
	floor := func(picture *image.Gray, since time.Duration) {
		bare(picture, since)
		for i := range 60 * picture.Stride { // the wall goes too
			picture.Pix[i] = 115
		}
	}
	s := cold(t, DefaultSettings())
	s.play(scene.New(2, 35*second), 45*second, floor)
	require.Equal(t, []State{Learning, Watching}, s.states)
	require.Len(t, s.started(), 1)
}

func TestPeopleCloseUpAreNoNewView(t *testing.T) {
	crowd := perPixel(func(x, y int, v float64, since time.Duration) float64 {
		x += int(since / Interval)
		if (x/24+y/48)%3 == 0 {
			return float64(255 * ((x/8 + y/8) % 2))
		}
		return v
	})
	for _, s := range []*showing{cold(t, DefaultSettings()), warm(t, DefaultSettings())} {
		s.play(nobody(), 15*second, crowd)
		require.NotContains(t, s.states, Moved)
	}
}

func TestOnlyHeavyDamageSuspendsDetection(t *testing.T) {
	for period, want := range map[int][]State{2: {Watching, Corrupt}, 20: {Watching}} {
		s := warm(t, DefaultSettings())
		s.damagePeriod = period
		s.play(scene.New(2, 2*second), 5*second, nil)
		require.Equal(t, want, s.states)
		require.Len(t, s.started(), period/20)

		s.damagePeriod = 0
		s.play(scene.New(2, 2*second), 4*second, nil)
		require.Equal(t, Watching, s.states[len(s.states)-1])
	}
}

func TestACameraThatSlipsHasBeenMoved(t *testing.T) {
	long(t)
	for name, takes := range map[string]time.Duration{"at once": Interval, "slowly": 2 * time.Minute} {
		t.Run(name, func(t *testing.T) {
			s := cold(t, DefaultSettings())
			s.step = 2 * Interval
			s.play(nobody(), 40*second, nil)
			s.play(nobody(), takes+time.Minute, shifted(func(since time.Duration) (dx, dy float32) {
				return 30 * float32(min(since, takes).Seconds()/takes.Seconds()), 0
			}))
			require.Equal(t, []State{Learning, Watching, Moved, Learning, Watching}, s.states)
			require.Empty(t, s.started())
		})
	}
}
