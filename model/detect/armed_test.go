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
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

func armedSettings() Settings {
	s := DefaultSettings()
	s.Armed = true
	return s
}

// ramp rises from 0 to 1 as x goes from one value to another.
func ramp(x, from, to float64) float64 {
	return float64(scalar.Ramp(float32(x), float32(from), float32(to)))
}

// streak lightens a line whose edges are soft over some pixels.
func streak(picture *image.Gray, from, by image.Point, radius, soft, strength float64) {
	near := image.Rectangle{from, from.Add(by)}.Canon().Inset(-int(radius + soft + 1)).Intersect(picture.Rect)
	for y := near.Min.Y; y < near.Max.Y; y++ {
		for x := near.Min.X; x < near.Max.X; x++ {
			along := ramp(float64((x-from.X)*by.X+(y-from.Y)*by.Y), 0, float64(by.X*by.X+by.Y*by.Y+1))
			distance := math.Hypot(float64(x-from.X)-along*float64(by.X), float64(y-from.Y)-along*float64(by.Y))
			level := &picture.Pix[picture.PixOffset(x, y)]
			*level += uint8(strength * ramp(distance, radius+soft, radius-soft) * float64(255-*level))
		}
	}
}

// nightNuisances are the weathers, and what else an armed camera must sleep through.
func nightNuisances() map[string]effect {
	rng := rand.New(rand.NewPCG(1, 1))
	anywhere := func() image.Point { return image.Pt(rng.IntN(scene.Size.X), rng.IntN(scene.Size.Y)) }
	var insect, heading image.Point
	all := weathers()
	all["rain"] = func(picture *image.Gray, _ time.Duration) {
		for range 40 {
			streak(picture, anywhere(), image.Pt(4, 12+rng.IntN(25)), 0.8, 1, 0.3)
		}
	}
	all["insects"] = func(picture *image.Gray, since time.Duration) {
		if since%(2*second) == 0 {
			insect, heading = anywhere(), image.Pt(rng.IntN(50)-25, rng.IntN(50)-25)
		}
		if since%(2*second) < 9*Interval {
			heading = heading.Add(image.Pt(rng.IntN(13)-6, rng.IntN(13)-6))
			streak(picture, insect, heading, 4.5, 3, 0.9)
			insect = insect.Add(heading)
		}
	}
	all["headlights"] = perPixel(func(x, y int, v float64, since time.Duration) float64 {
		return v * (0.5 + 0.7*ramp(math.Hypot(float64(x)+100-100*since.Seconds(), float64(y-150)), 65, 45))
	})
	all["leaves' shadows"] = perPixel(func(x, y int, v float64, since time.Duration) float64 {
		u, w := float64(x)+7*math.Sin(3*since.Seconds()), float64(y)
		leaves := ramp(math.Sin(u/7+w/19)+math.Sin(w/6-u/23), -0.3, 0.3) * ramp(math.Hypot(u-110, w-150), 85, 80)
		return v * (1 - 0.45*leaves*ramp(since.Seconds(), 0, 3))
	})
	all["flicker"] = perPixel(func(_, y int, v float64, since time.Duration) float64 {
		return v * (1 + 0.15*math.Sin(float64(y)/10+9*since.Seconds()))
	})
	all["exposure hunting"] = perPixel(func(_, _ int, v float64, since time.Duration) float64 {
		return v * (1 + 0.3*math.Sin(4*since.Seconds()))
	})
	all["night noise"] = perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return v/4 + 8*rng.NormFloat64() })
	all["flash"] = perPixel(func(_, _ int, v float64, since time.Duration) float64 {
		return max(v, 250*ramp(since.Seconds(), 0.5, 0.4))
	})
	all["lights out"] = perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return v / 50 })
	return all
}

func TestNuisancesRaiseNothingInAnArmedEmptyScene(t *testing.T) {
	long(t)
	for name, nuisance := range nightNuisances() {
		t.Run(name, func(t *testing.T) {
			s := warm(t, armedSettings())
			s.play(nobody(), 4*second, nil)
			s.play(nobody(), 7*second, nuisance)
			require.Empty(t, s.changes)
			require.Equal(t, name == "lights out", s.result.Dark)
		})
	}
}

func TestBlindingAnArmedCameraIsAnEventAtOnce(t *testing.T) {
	for name, blinding := range map[string]effect{
		"covered":     perPixel(func(int, int, float64, time.Duration) float64 { return 0 }),
		"turned away": func(picture *image.Gray, _ time.Duration) { slices.Reverse(picture.Pix) },
		"dazzled": perPixel(func(x, y int, v float64, _ time.Duration) float64 {
			return v + 400*ramp(math.Hypot(float64(x-180), float64(y-120)), 190, 40)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			s := cold(t, armedSettings())
			s.play(nobody(), 4*second, nil)
			s.play(nobody(), 2*second, blinding)
			require.Len(t, s.started(), 1)
			require.Equal(t, Armed, s.started()[0].Cause)
			require.True(t, s.started()[0].Blinded)
		})
	}
}

func TestUsualWalkersAreAnEventWhereItIsArmedAndAreNotLearned(t *testing.T) {
	long(t)
	s := cold(t, armedSettings())
	s.play(scene.New(1), time.Minute, nil)
	require.Equal(t, []Cause{Armed}, slices.Compact(s.causes()))
	require.Equal(t, []State{Learning}, s.states)

	for zone, events := range map[[2]float64]int{{0, 0.1}: 0, {0.5, 1}: 1} {
		settings := DefaultSettings()
		settings.Zones = []Zone{
			{Name: "z", Armed: true, Polygon: Polygon{{0, zone[0]}, {1, zone[0]}, {1, zone[1]}, {0, zone[1]}}},
		}
		s = warm(t, settings)
		s.play(scene.New(1), 5*second, nil)
		require.Equal(t, events, min(1, len(s.started())))
	}
}

func TestNoNumberOfOtherEventsHidesAnIntruder(t *testing.T) {
	long(t)
	settings := DefaultSettings()
	settings.Zones = []Zone{{Name: "aisle", Polygon: Polygon{{0, 0.8}, {1, 0.8}, {1, 1}, {0, 1}}, Armed: true}}
	s := cold(t, settings)
	s.step = 2 * Interval
	s.play(nobody(), 40*second, nil)
	var parcels []effect
	paint := func(picture *image.Gray, since time.Duration) {
		for _, parcel := range parcels {
			parcel(picture, since)
		}
	}
	for n := range 10 {
		parcels = append(parcels, box(image.Rect(16, 72, 38, 94).Add(image.Pt(n%5*72, n/5*64)), 0))
		s.play(nobody(), 25*second, paint)
	}
	require.Len(t, s.result.Open, 8)
	parcels = append(parcels, box(image.Rect(-12, 196, 0, 232), 16))
	s.play(nobody(), 5*second, paint)
	require.Equal(t, Armed, s.started()[len(s.started())-1].Cause)
}
