package figure

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
)

var grid = core.Grid{Cols: 45, Rows: 30}

// A visit is a dark body on a wall of soft stripes, from the third second on.
type visit struct {
	// height is in the frame's pixels, light is a share of the full, and noise is in grey levels.
	height, light, noise float64
	period, length       time.Duration
	// left returns where the body is, some seconds after it has come.
	left func(seconds float64) float64
}

func walking(speed float64) func(float64) float64 {
	return func(seconds float64) float64 { return 10 + speed*seconds }
}

func (v visit) draw(pix []uint8, rng *rand.Rand, seconds float64) {
	width, left := grid.Size().X, v.left(seconds)
	for x := range width {
		wall, covered := 150+20*math.Sin(float64(x)/9), min(1, max(0, min(float64(x)+1-left, left+v.height/3-float64(x))))
		for y := range grid.Size().Y {
			level := wall
			if seconds >= 0 && y >= 60 && float64(y) < 60+v.height {
				level += covered * (30 - wall)
			}
			pix[y*width+x] = uint8(max(0, level*v.light+v.noise*(rng.Float64()-0.5)*math.Sqrt(12)+0.5))
		}
	}
}

// watch returns the figures of the last frame, and whether any ever got somewhere.
func (v visit) watch(ignored []bool) (last []Figure, found bool) {
	const comes = 3 * time.Second
	w, rng, pix := New(grid, ignored), rand.New(rand.NewPCG(1, 1)), make([]uint8, grid.Cells()*64)
	for now := time.Duration(0); now < comes+v.length; now += v.period {
		v.draw(pix, rng, (now - comes).Seconds())
		last = w.Watch(pix, v.period)
		for _, f := range last {
			found = found || f.Progress > 1
		}
	}
	return last, found
}

const tenth = 100 * time.Millisecond

func TestWhoeverGetsSomewhereIsFound(t *testing.T) {
	for name, v := range map[string]visit{
		"walking":       {90, 1, 1, tenth, 2 * time.Second, walking(50)},
		"in the dark":   {90, 0.06, 1.5, tenth, 3 * time.Second, walking(50)},
		"in much noise": {90, 0.08, 4, tenth, 3 * time.Second, walking(50)},
		"creeping":      {90, 1, 1, 2 * tenth, 25 * time.Second, walking(1)},
		"dashing":       {90, 1, 1, tenth, 5 * tenth, walking(700)},
		"far away":      {11, 1, 1, tenth, 5 * time.Second, walking(10)},
		"at 1 fps":      {90, 1, 1, time.Second, 2 * time.Second, walking(100)},
		"a slow camera": {90, 1, 1, 3 * time.Second, time.Second, walking(0)},
	} {
		_, found := v.watch(make([]bool, grid.Cells()))
		require.True(t, found, name)
	}
}

func TestWhatSwaysBecomesPartOfTheScene(t *testing.T) {
	sways := func(seconds float64) float64 { return 100 + 10*math.Sin(3*seconds) }
	last, found := visit{90, 1, 1, tenth, 40 * time.Second, sways}.watch(make([]bool, grid.Cells()))
	require.False(t, found)
	require.Empty(t, last)
}

func TestAnIntruderWhoRestsIsStillThere(t *testing.T) {
	stops := func(seconds float64) float64 { return 100 + 40*min(seconds, 2) }
	last, _ := visit{90, 1, 1, 2 * tenth, 30 * time.Second, stops}.watch(make([]bool, grid.Cells()))
	require.Len(t, last, 1)
	require.True(t, image.Rect(23, 8, 26, 18).In(last[0].Cells), last[0].Cells)
}

func TestNothingIsFoundUnderAMask(t *testing.T) {
	ignored := make([]bool, grid.Cells())
	for cell := range 20 * grid.Cols {
		ignored[cell] = true
	}
	_, found := visit{90, 1, 1, tenth, 2 * time.Second, walking(50)}.watch(ignored)
	require.False(t, found)
}
