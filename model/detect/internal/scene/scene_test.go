package scene

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
)

var (
	grid = core.Grid{Cols: 16, Rows: 8}
	sofa = image.Rect(80, 24, 112, 56)
)

// picture returns a room of random patches, with something dark in it.
func picture(seed uint64, thing image.Rectangle) []uint8 {
	size := grid.Size()
	pix := make([]uint8, size.X*size.Y)
	for i := range pix {
		at := image.Pt(i%size.X, i/size.X)
		pix[i] = uint8(120 + rand.New(rand.NewPCG(seed, uint64(at.X/6*100+at.Y/6))).IntN(100))
		if at.In(thing) {
			pix[i] = 30
		}
	}
	return pix
}

var empty, furnished = picture(1, image.Rectangle{}), picture(1, sofa)

// A watch shows pictures to a cue, and raises an event for what passes its tail.
type watch struct {
	*Cue
	age time.Duration
}

func newWatch() *watch {
	w := &watch{Cue: New(grid, make([]bool, grid.Cells()), DefaultMethod())}
	w.show(empty, 2*time.Hour)
	return w
}

// show returns the box round the blocks that are flagged at the end.
func (w *watch) show(pix []uint8, length time.Duration) (flagged image.Rectangle) {
	for range length / samplePeriod {
		w.age += samplePeriod
		f := &cue.Frame{Pix: pix, Elapsed: samplePeriod, Age: w.age}
		flagged = image.Rectangle{}
		for _, b := range w.Score(f) {
			if b.Strength > tail.Level(rarity.DefaultSensitivity) {
				flagged = flagged.Union(grid.Bounds(b.Cell))
			}
		}
		_ = w.Learn(f, []image.Rectangle{flagged})
	}
	return flagged
}

func TestItFlagsTheUnexplainedPartOnceItLasts(t *testing.T) {
	w := newWatch()
	require.Empty(t, w.show(furnished, samplePeriod))
	flagged := w.show(furnished, time.Minute)
	require.True(t, sofa.Inset(8).In(flagged) && flagged.In(sofa.Inset(-8)), "%v is not the sofa", flagged)
	require.Empty(t, w.show(furnished, settledAfter), "by now it is part of the scene")
}

func TestALookIsUsualOnlyAfterSeveralOccasions(t *testing.T) {
	w := newWatch()
	var unusual []bool
	for range 4 {
		unusual = append(unusual, !w.show(furnished, time.Minute).Empty())
		w.show(furnished, time.Hour)
		w.show(empty, 2*time.Hour)
	}
	require.Equal(t, []bool{true, true, false, false}, unusual)
}

func TestExposureAndMaskedPartsDoNotCount(t *testing.T) {
	w, dim := newWatch(), slices.Clone(empty)
	for i := range dim {
		dim[i] /= 3
	}
	require.Empty(t, w.show(dim, time.Minute))

	for cell := range w.ignored {
		w.ignored[cell] = grid.Bounds(cell).Overlaps(sofa)
	}
	require.Empty(t, w.show(furnished, time.Minute))
}

func TestEndlessNewLooksDoNotDisplaceTheUsualOne(t *testing.T) {
	w := newWatch()
	for seed := range uint64(2 * maxAtoms) {
		w.show(picture(2+seed, image.Rectangle{}), 30*time.Second)
	}
	require.Len(t, w.regions[0].atoms, maxAtoms)

	restored := &watch{Cue: New(grid, w.ignored, DefaultMethod()), age: w.age}
	require.NoError(t, restored.Restore(w.Save()))
	require.Empty(t, restored.show(empty, time.Minute))
	require.NotEmpty(t, restored.show(furnished, time.Minute))
}
