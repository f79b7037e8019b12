package detect

import (
	"cmp"
	"image"
	"image/draw"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASurveyFindsWhatHappensOnceEvenAtTheStart(t *testing.T) {
	const count = 3000
	once, often := image.Rect(8, 8, 18, 18), image.Rect(40, 12, 50, 22)
	survey := Survey{
		Grid: GridFor(image.Pt(128, 64)), Count: count, Period: 2 * time.Second, Occasion: 10 * time.Minute,
		Pictures: func(yield func(*image.Gray) bool) {
			for i := range count {
				picture := image.NewGray(image.Rect(0, 0, 64, 32))
				for at := range picture.Pix {
					picture.Pix[at] = uint8(80 + at%7*5 + at/64)
				}
				if i < 60 {
					draw.Draw(picture, once, image.White, image.Point{}, draw.Src)
				} else if i%500 > 440 {
					draw.Draw(picture, often, image.White, image.Point{}, draw.Src)
				}
				if !yield(picture) {
					return
				}
			}
		},
	}
	strongest := func(all []Standing) Standing {
		return slices.MaxFunc(all, func(a, b Standing) int { return cmp.Compare(a.Strength, b.Strength) })
	}
	standings := survey.Standings()
	require.Len(t, standings, count)
	require.Greater(t, strongest(standings[:60]).Strength, float32(2))
	require.True(t, image.Pt(26, 26).In(strongest(standings[:60]).Box))
	require.Less(t, strongest(standings[120:]).Strength, float32(1))

	survey.Ignore = []Polygon{{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}}}
	require.Less(t, strongest(survey.Standings()).Strength, float32(1))
}
