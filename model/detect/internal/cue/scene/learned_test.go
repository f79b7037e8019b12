package scene

import (
	"errors"
	"image"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

// A plainNetwork is a network whose vector of a cell is its brightness, at 8×8 points.
type plainNetwork struct {
	name    string
	looks   atomic.Int32
	failure error
	stuck   chan struct{}
}

func (n *plainNetwork) Name() string { return n.name }

func (*plainNetwork) Things(*image.RGBA, bool) ([]cue.Thing, error) { return nil, nil }

func (n *plainNetwork) Vectors(picture *image.Gray, input image.Point) ([]uint8, error) {
	n.looks.Add(1)
	if n.stuck != nil {
		<-n.stuck
	}
	if n.failure != nil {
		return nil, n.failure
	}
	cells := input.Div(cellSide)
	small, planes := image.NewGray(image.Rectangle{Max: cells.Mul(side)}), make([]uint8, pixels*cells.X*cells.Y)
	new(core.Shrinker).Shrink(small, picture)
	for i, level := range small.Pix {
		x, y := i%small.Stride, i/small.Stride
		planes[((x%side+y%side*side)*cells.Y+y/side)*cells.X+x/side] = level
	}
	return planes, nil
}

type learnedWatch struct {
	*Learned
	net  *plainNetwork
	age  time.Duration
	live bool
}

// newLearnedWatch has seen the empty picture for a day.
func newLearnedWatch(t *testing.T) *learnedWatch {
	w := &learnedWatch{net: &plainNetwork{name: "a"}}
	w.Learned = NewLearned(grid, make([]bool, grid.Cells()), DefaultMethod())
	_, err := w.show(empty, 24*time.Hour, time.Hour)
	require.NoError(t, err)
	return w
}

func (w *learnedWatch) show(pix []uint8, length, period time.Duration) (image.Rectangle, error) {
	return play(w, &w.age, cue.Frame{Frame: &sense.Frame{Pix: pix, Elapsed: period}, Network: w.net, Live: w.live}, length)
}

func (w *learnedWatch) box(t *testing.T, pix []uint8) image.Rectangle {
	box, err := w.show(pix, time.Minute, time.Second)
	require.NoError(t, err)
	return box
}

func TestTheNetworksLooksAreJudgedKeptAndMaskedAsPixelsAre(t *testing.T) {
	w, parked := newLearnedWatch(t), picture(1, 1, van)
	saved := w.Save()
	w.Learned = NewLearned(grid, w.ignored, DefaultMethod())
	require.NoError(t, w.Restore(saved))
	require.Equal(t, "a", w.Network())
	require.Empty(t, w.box(t, empty))
	require.True(t, w.box(t, parked).Overlaps(van))

	for cell := range w.ignored {
		w.ignored[cell] = grid.Bounds(cell).Overlaps(van)
	}
	require.Empty(t, w.box(t, parked))
}

func TestAnotherNetworkStartsAfresh(t *testing.T) {
	w := newLearnedWatch(t)
	w.net = &plainNetwork{name: "b"}
	require.Empty(t, w.box(t, picture(1, 1, van)))
	require.Equal(t, "b", w.Network())
}

func TestTheNetworkLooksSeldomAtAStillPicture(t *testing.T) {
	w := newLearnedWatch(t)
	w.net.looks.Store(0)
	for range 10 {
		w.box(t, empty)
	}
	require.EqualValues(t, 5, w.net.looks.Load())
	_, err := w.show(picture(1, 1, van), lookPeriod, time.Second)
	require.NoError(t, err)
	require.EqualValues(t, 6, w.net.looks.Load())
}

func TestALiveCameraDoesNotWaitForTheNetworkAndAReplayTellsOfItsFailure(t *testing.T) {
	w := newLearnedWatch(t)
	w.live, w.net.stuck, w.net.failure = true, make(chan struct{}), errors.New("broken")
	require.Empty(t, w.box(t, picture(1, 1, van)))
	close(w.net.stuck)

	w = newLearnedWatch(t)
	w.net.failure = errors.New("broken")
	_, err := w.show(empty, time.Minute, time.Second)
	require.ErrorIs(t, err, w.net.failure)
}
