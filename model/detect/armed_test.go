package detect

import (
	"image"
	"math"
	"math/rand/v2"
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

func TestNuisancesRaiseNothingInAnArmedEmptyScene(t *testing.T) {
	long(t)
	rng := rand.New(rand.NewPCG(1, 1))
	streaks := func(count int, size image.Point) effect {
		return func(picture *image.Gray, _ time.Duration) {
			for range count {
				at := image.Pt(rng.IntN(picture.Rect.Dx()-size.X), rng.IntN(picture.Rect.Dy()-size.Y))
				for i := range size.X * size.Y {
					picture.Pix[picture.PixOffset(at.X+i%size.X, at.Y+i/size.X)] = 230
				}
			}
		}
	}
	nuisances := weathers()
	nuisances["rain"], nuisances["insect"] = streaks(30, image.Pt(1, 20)), streaks(1, image.Pt(8, 30))
	nuisances["headlights"] = perPixel(func(x, y int, v float64, since time.Duration) float64 {
		distance := math.Hypot(float64(x)+100-100*since.Seconds(), float64(y-150))
		return v * (0.5 + 0.7*float64(scalar.Ramp(float32(distance), 65, 45)))
	})
	for name, nuisance := range nuisances {
		t.Run(name, func(t *testing.T) {
			s := warm(t, armedSettings())
			s.play(nobody(), 4*second, nil)
			s.play(nobody(), 6*second, nuisance)
			require.Empty(t, s.changes)
		})
	}
}

func TestUsualWalkersAreAnEventWhereItIsArmedAndAreNotLearned(t *testing.T) {
	long(t)
	s := cold(t, armedSettings())
	s.play(scene.New(1), time.Minute, nil)
	require.Equal(t, []Cause{Armed}, s.causes())
	require.Equal(t, []State{Learning}, s.states)

	for zone, events := range map[[2]float64]int{{0, 0.1}: 0, {0.5, 1}: 1} {
		settings := DefaultSettings()
		settings.Zones = []Zone{{Name: "z", Armed: true, Polygon: Polygon{{0, zone[0]}, {1, zone[0]}, {1, zone[1]}, {0, zone[1]}}}}
		s = warm(t, settings)
		s.play(scene.New(1), 5*second, nil)
		require.Len(t, s.started(), events)
	}
}
