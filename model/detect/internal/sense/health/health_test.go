package health

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/internal/raster"
)

var grid = core.FitGrid(scene.Size, scene.Size.X*scene.Size.Y)

// A camera shows pictures to a monitor, and keeps its faults.
type camera struct {
	*Monitor
	now, period time.Duration
	faults      []Fault
	// movement is that of the last picture that was usable.
	movement Movement
}

// newCamera has watched people for a while.
func newCamera(period time.Duration) *camera {
	c := &camera{Monitor: New(grid, make([]bool, grid.Cells())), period: period}
	people := scene.New(1)
	c.play(120, Much, func() *image.Gray { return people.Draw(nil, c.now) })
	return c
}

func (c *camera) play(frames int, movement Movement, draw func() *image.Gray) {
	for range frames {
		c.now += c.period
		if c.Check(draw().Pix, c.now, false, c.movement) == Usable {
			c.movement = movement
		}
		c.faults = slices.Compact(append(c.faults, c.Fault))
	}
}

// stuck returns the latest picture over and over, with some change.
func (c *camera) stuck(alter func(pix []uint8)) func() *image.Gray {
	last := scene.New(1).Draw(nil, c.now)
	return func() *image.Gray {
		picture := *last
		picture.Pix = slices.Clone(last.Pix)
		alter(picture.Pix)
		return &picture
	}
}

func TestABurntInClockHidesNoFrozenPicture(t *testing.T) {
	c := newCamera(100 * time.Millisecond)
	stopped := c.now
	c.play(100, None, c.stuck(func(pix []uint8) {
		for i := range 10 * 24 * min(1, int((c.now-stopped)/time.Second)) {
			pix[(4+i/24)*scene.Size.X+300+i%24] = uint8(255 * (i * int(c.now/time.Second) / 3 % 2))
		}
	}))
	require.Equal(t, []Fault{"", Frozen}, c.faults)
}

func TestAPictureWhoseLightChangesIsNotFrozen(t *testing.T) {
	c := newCamera(100 * time.Millisecond)
	stopped := c.now
	c.play(600, None, c.stuck(func(pix []uint8) {
		for i := range pix {
			pix[i] -= min(pix[i], uint8((c.now-stopped)/(10*time.Second)))
		}
	}))
	require.Equal(t, []Fault{"", Frozen, ""}, c.faults)
}

func TestCalmAfterOneSuddenChangeIsNotFrozen(t *testing.T) {
	c, empty := newCamera(100*time.Millisecond), scene.New(1)
	empty.Deserted = true
	c.play(20, None, func() *image.Gray { return empty.Draw(nil, c.now) })
	lit := c.stuck(func([]uint8) {})
	c.play(1, Much, lit)
	c.play(600, None, lit)
	require.Equal(t, []Fault{""}, c.faults)
}

func TestASlowCameraTakesSeveralPicturesToBeMovedOrCovered(t *testing.T) {
	for fault, alter := range map[Fault]func(pix []uint8){
		Moved:   func(pix []uint8) { raster.Shift(pix, slices.Clone(pix), scene.Size, 57, 35) },
		Covered: func(pix []uint8) { clear(pix) },
	} {
		c, people := newCamera(10*time.Minute), scene.New(1)
		faulty := func() *image.Gray {
			picture := people.Draw(nil, c.now)
			alter(picture.Pix)
			return picture
		}
		c.movement = None
		c.play(4, None, faulty)
		require.Equal(t, []Fault{""}, c.faults)
		c.play(4, None, faulty)
		require.Equal(t, []Fault{"", fault}, c.faults)
	}
}
