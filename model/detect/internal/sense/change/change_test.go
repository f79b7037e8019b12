package change

import (
	"image"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
)

var (
	grid   = core.Grid{Cols: 30, Rows: 20}
	parcel = image.Rect(80, 48, 112, 72)
	cells  = image.Rect(10, 6, 14, 9)
)

// A painter gives a pixel's grey level from that of the ground.
type painter func(at image.Point, ground float64) float64

func things(boxes ...image.Rectangle) painter {
	return func(at image.Point, ground float64) float64 {
		for _, box := range boxes {
			if at.In(box) {
				return 40
			}
		}
		return ground
	}
}

func dimmed(p painter) painter {
	return func(at image.Point, ground float64) float64 { return p(at, ground) / 2 }
}

type yard struct {
	*Watcher
	age time.Duration
}

func newYard() *yard { return &yard{Watcher: New(grid, make([]bool, grid.Cells()))} }

// show plays some time at a frame a second, and returns the last one's things.
func (y *yard) show(length time.Duration, paint painter) (found []Thing) {
	picture := image.NewGray(image.Rectangle{Max: grid.Size()})
	for i := range picture.Pix {
		at := image.Pt(i%picture.Stride, i/picture.Stride)
		picture.Pix[i] = uint8(paint(at, float64(140+12*((at.X/6+at.Y/4)%3))))
	}
	for end := y.age + length; y.age < end; y.age += time.Second {
		found = y.Watch(picture.Pix, time.Second, y.age, false, nil)
	}
	return found
}

func TestAThingComesSettlesAndIsGoneThroughChangesOfLight(t *testing.T) {
	y := newYard()
	y.show(time.Minute, things())
	y.show(20*time.Second, things(parcel))
	found := y.show(20*time.Second, dimmed(things(parcel)))
	require.Len(t, found, 1)
	require.Equal(t, []any{cells, false}, []any{found[0].Cells, found[0].Gone})
	require.InDelta(t, 40, found[0].Stay.Seconds(), 3)
	require.Empty(t, y.show(Settles, things(parcel)))

	restored := newYard()
	require.NoError(t, restored.Restore(y.Save()))
	restored.age = y.age
	restored.show(time.Second, things(parcel))
	found = restored.show(10*time.Second, dimmed(things()))
	require.Len(t, found, 1)
	require.Equal(t, []any{cells, true}, []any{found[0].Cells, found[0].Gone})
	require.InDelta(t, Settles.Seconds()+40, found[0].Before.Seconds(), 5)
	require.Empty(t, restored.show(time.Minute, things()))
}

func TestShadowsAreNoThings(t *testing.T) {
	for name, shadow := range map[string]painter{
		"soft": func(at image.Point, ground float64) float64 {
			return ground * (1 - 0.4*math.Exp(-math.Pow(math.Hypot(float64(at.X-96), float64(at.Y-60))/40, 2)))
		},
		"hard": func(at image.Point, ground float64) float64 {
			if at.In(parcel) {
				return ground / 2
			}
			return ground
		},
	} {
		y := newYard()
		y.show(time.Minute, things())
		require.Empty(t, y.show(30*time.Second, shadow), name)
	}
}

func TestManyThingsAtOnceAreEachLessClear(t *testing.T) {
	clarity := func(boxes ...image.Rectangle) float32 {
		y := newYard()
		y.show(time.Minute, things())
		return y.show(30*time.Second, things(boxes...))[0].Clarity
	}
	var drops []image.Rectangle
	for i := range 9 {
		drops = append(drops, parcel.Add(image.Pt(i%3*48, i/3*40)))
	}
	require.Less(t, clarity(drops...), clarity(parcel)/4)
}

func TestWhatChangedUnseenOrWhereItIsIgnoredIsNoThing(t *testing.T) {
	y := newYard()
	y.show(time.Minute, things())
	y.Break()
	require.Empty(t, y.show(30*time.Second, things(parcel)))
	for cell := range y.ignored {
		y.ignored[cell] = grid.Locate(cell).In(cells)
	}
	require.Empty(t, y.show(20*time.Second, things()))
}
