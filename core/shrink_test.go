package core

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAHalvedPictureHasTheRoundedMeans(t *testing.T) {
	for _, width := range []int{16, 18} { // by words, and by pixels
		large, small := image.NewGray(image.Rect(0, 0, 2*width, 20)), image.NewGray(image.Rect(0, 0, width, 10))
		_, _ = rand.NewChaCha8([32]byte{}).Read(large.Pix)
		new(Shrinker).Shrink(small, large)
		for i, mean := range small.Pix {
			sum := 0
			for corner := range 4 {
				sum += int(large.GrayAt(i%width*2+corner%2, i/width*2+corner/2).Y)
			}
			require.EqualValues(t, (sum+2)/4, mean)
		}
	}
}
