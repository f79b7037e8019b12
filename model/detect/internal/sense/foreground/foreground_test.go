package foreground

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/internal/raster"
)

const interval = 100 * time.Millisecond

// A camera feeds a separator with one picture, moved about.
type camera struct {
	*Separator
	t        *testing.T
	picture  []uint8
	restarts int
}

func newCamera(t *testing.T) *camera {
	picture := scene.New(1).Draw(nil, 0)
	grid := core.Grid{Cols: picture.Rect.Dx() / core.BlockSide, Rows: picture.Rect.Dy() / core.BlockSide}
	separator, err := New(grid, make([]bool, grid.Cells()), 1)
	require.NoError(t, err)
	c := &camera{Separator: separator, t: t, picture: picture.Pix}
	c.show(0, 0)
	c.restarts = 0
	return c
}

// show reports whether the separator left the frame as it came.
func (c *camera) show(dx, dy float32) bool {
	frame := make([]uint8, len(c.picture))
	raster.Shift(frame, c.picture, c.Grid.Size(), dx, dy)
	restarted, err := c.Separate(frame, interval)
	require.NoError(c.t, err)
	if restarted {
		c.restarts++
	}
	return slices.Equal(frame, c.Pix)
}

func TestShakeIsUndoneForAsLongAsItLasts(t *testing.T) {
	c, rng := newCamera(t), rand.New(rand.NewPCG(1, 1))
	for range 2 * steadyAfter / interval {
		require.False(t, c.show(1+3*rng.Float32(), 6*rng.Float32()-3))
	}
	require.Zero(t, c.restarts)
}

func TestAShiftThatHoldsIsNotUndoneForEver(t *testing.T) {
	c := newCamera(t)
	for range steadyAfter / interval {
		require.False(t, c.show(3, 2))
	}
	for range 2 * steadyAfter / interval {
		require.True(t, c.show(3, 2))
	}
	require.Equal(t, 1, c.restarts)
}

func TestAShiftDoesNotOutlastItsBackground(t *testing.T) {
	c := newCamera(t)
	require.False(t, c.show(3, 2))
	slices.Reverse(c.picture)
	for range 5 {
		require.True(t, c.show(3, 2))
	}
	require.Equal(t, 1, c.restarts)
}
