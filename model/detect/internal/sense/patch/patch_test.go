package patch

import (
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// patchesOf returns the bounds of a drawn mask's patches.
func patchesOf(radius int, rows ...string) (bounds []image.Rectangle) {
	var values []float32
	for _, mark := range strings.Join(rows, "") {
		values = append(values, float32(strings.Count(string(mark), "#")))
	}
	f := NewFinder(image.Pt(len(rows[0]), len(rows)), 0)
	f.MarkClosed(values, radius)
	for pixel := range values {
		if f.Flood(pixel) {
			bounds = append(bounds, f.Bounds)
		}
	}
	return bounds
}

func TestOnlyGapsWithinTwiceTheRadiusAreClosed(t *testing.T) {
	const blank, marked = "................", "..##..##...##..."
	rows := []string{blank, blank, marked, marked, blank, blank}
	require.Len(t, patchesOf(0, rows...), 3)
	require.Equal(t, []image.Rectangle{image.Rect(2, 2, 8, 4), image.Rect(11, 2, 13, 4)}, patchesOf(1, rows...))
}

func TestAGapIsClosedWhereverItLiesInARow(t *testing.T) {
	const width = 140
	blank := strings.Repeat(".", width)
	for left := 2; left < width-8; left++ {
		marked := blank[:left] + "##..##" + blank[left+6:]
		want := []image.Rectangle{image.Rect(left, 2, left+6, 3)}
		require.Equal(t, want, patchesOf(1, blank, blank, marked, blank, blank))
	}
}
