package lasting

import (
	"image"
	"image/color"
	"image/draw"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// changesOf returns those of a day at a picture a minute, in which a square has some shade over the ground's.
func changesOf(shade func(minute int) uint8) (main, lesser []int) {
	region := Region{0.3, 0.3, 0.7, 0.7}
	var samples []Sample
	for minute := range 24 * 60 {
		picture, ground := image.NewGray(image.Rect(0, 0, 40, 40)), uint8(60)
		if minute >= 700 {
			ground = 100 // a lamp
		}
		draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{ground}), image.Point{}, draw.Src)
		thing := image.NewUniform(color.Gray{ground + shade(minute)})
		draw.Draw(picture, image.Rect(14, 14, 26, 26), thing, image.Point{}, draw.Src)
		samples = append(samples, Sample{time.Unix(60*int64(minute), 0), region.Look(picture)})
	}
	for _, c := range Find(samples) {
		if c.IsLesser {
			lesser = append(lesser, c.After)
		} else {
			main = append(main, c.After)
		}
	}
	return main, lesser
}

func TestWhatPassesAndALampAreNoChange(t *testing.T) {
	main, lesser := changesOf(func(minute int) uint8 {
		if (minute+50)%100 < 3 {
			return 120
		}
		return 0
	})
	require.Empty(t, append(main, lesser...))
}

func TestEveryCarOfAParkingPlaceIsListed(t *testing.T) {
	main, lesser := changesOf(func(minute int) uint8 { return uint8(minute / 150 % 2 * 140) })
	require.Equal(t, []int{150, 300, 450, 600, 750, 900, 1050, 1200, 1350}, main)
	require.Empty(t, lesser)
}

func TestStirringIsLesserBesideAThingThatComesAndGoes(t *testing.T) {
	main, lesser := changesOf(func(minute int) uint8 {
		if minute >= 1000 && minute < 1200 {
			return 150
		}
		return uint8(min(minute, 600) / 100 % 2 * (30 + minute/50))
	})
	require.Subset(t, main, []int{1000, 1200})
	require.Len(t, main, mainChanges)
	require.Len(t, lesser, 3)
}
