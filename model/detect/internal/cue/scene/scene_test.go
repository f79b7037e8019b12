package scene

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

var (
	grid = core.Grid{Cols: 24, Rows: 16}
	van  = image.Rect(68, 36, 92, 60)
)

// picture returns a pattern in some light, with a dark thing in it.
func picture(seed uint64, light float64, thing image.Rectangle) []uint8 {
	size, rng := grid.Size(), rand.New(rand.NewPCG(seed, 0))
	shades, pix := rng.Perm(80), make([]uint8, size.X*size.Y)
	for i := range pix {
		at := image.Pt(i%size.X, i/size.X)
		pix[i] = uint8(light * float64(130+shades[(at.X/13+at.Y/11*7)%len(shades)]))
		if at.In(thing) {
			pix[i] /= 4
		}
	}
	return pix
}

var empty = picture(1, 1, image.Rectangle{})

type watch struct {
	*Pixels
	age time.Duration
}

// newWatch knows the empty picture.
func newWatch(m Method) *watch {
	w := &watch{Pixels: New(grid, make([]bool, grid.Cells()), m)}
	w.show(empty, maturity+time.Hour, 10*time.Minute)
	return w
}

// show plays a picture at some period, and returns the box of what is unexplained at the end.
func (w *watch) show(pix []uint8, length, period time.Duration) image.Rectangle {
	box, _ := play(w, &w.age, cue.Frame{Frame: &sense.Frame{Pix: pix, Elapsed: period}}, length)
	return box
}

type learningCue interface {
	cue.Cue
	cue.Learner
}

func play(c learningCue, age *time.Duration, f cue.Frame, length time.Duration) (box image.Rectangle, err error) {
	for end := *age + length; *age < end && err == nil; *age += f.Elapsed {
		f.Age, box = *age, image.Rectangle{}
		for _, r := range c.Read(&f) {
			if r.Value > 2*leastNews {
				box = box.Union(image.Rectangle{r.Cells.Min.Mul(side), r.Cells.Max.Mul(side)})
			}
		}
		err = c.Learn(&f, nil)
	}
	return box, err
}

func TestTheBoxIsRoundWhatIsUnexplainedOnceThatLasts(t *testing.T) {
	w, parked := newWatch(DefaultMethod()), picture(1, 1, van)
	require.Empty(t, w.show(parked, samplePeriod, samplePeriod))
	box := w.show(parked, time.Minute, samplePeriod)
	require.True(t, van.In(box) && box.In(van.Inset(-2*side)), box)

	hasty := DefaultMethod()
	hasty.BuildUp = 0
	require.NotEmpty(t, newWatch(hasty).show(parked, samplePeriod, samplePeriod), "without temporal edges")
}

func TestALookExplainsOthersOnlyAfterHours(t *testing.T) {
	w, parked := newWatch(DefaultMethod()), picture(1, 1, van)
	require.NotEmpty(t, w.show(parked, maturity/2, 10*time.Minute))
	w.show(empty, maturity, 10*time.Minute)

	restored := &watch{New(grid, w.ignored, DefaultMethod()), w.age}
	require.NoError(t, restored.Restore(w.Save()))
	require.Empty(t, restored.show(parked, time.Minute, samplePeriod))
	require.NotEmpty(t, restored.show(picture(1, 1, van.Add(image.Pt(60, 40))), time.Minute, samplePeriod))
}

func TestExposureAndIgnoredPartsDoNotCount(t *testing.T) {
	w := newWatch(DefaultMethod())
	require.Empty(t, w.show(picture(1, 0.4, image.Rectangle{}), time.Minute, samplePeriod))
	for cell := range w.ignored {
		w.ignored[cell] = grid.Bounds(cell).Overlaps(van)
	}
	require.Empty(t, w.show(picture(1, 1, van), time.Minute, samplePeriod))
}

func TestAMarkedLookExcusesOnlyItsLike(t *testing.T) {
	w := newWatch(DefaultMethod())
	w.show(picture(1, 1, van), time.Minute, samplePeriod)
	marks := []cue.Mark{{Kept: w.Keep()}, {Kept: []byte("unreadable")}, {}}

	w = newWatch(DefaultMethod())
	w.Trust(marks)
	require.Empty(t, w.show(picture(1, 0.7, van), time.Minute, samplePeriod))
	require.NotEmpty(t, w.show(picture(1, 1, van.Add(image.Pt(60, 40))), time.Minute, samplePeriod))
}

func TestEndlessNewLooksDoNotDisplaceTheUsualOne(t *testing.T) {
	w := newWatch(DefaultMethod())
	w.scales[0].fitted = 0 // which would only take time
	for seed := range uint64(4 * maxAtoms) {
		w.show(picture(2+seed, 1, image.Rectangle{}), time.Hour, time.Hour)
		if seed%24 == 0 {
			w.show(empty, time.Hour, time.Hour)
		}
	}
	w.show(empty, time.Hour, time.Hour)
	for _, b := range w.scales[markedScale].blocks {
		require.Len(t, b.Atoms, maxAtoms)
		require.Less(t, b.explained, int32(noticeable))
	}
}
