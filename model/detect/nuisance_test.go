package detect

import (
	"image"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

func TestABeamOfLightRaisesNothing(t *testing.T) {
	long(t)
	s := seasoned(t)
	s.play(scene.New(2), 12*second, perPixel(func(x, y int, v float64, since time.Duration) float64 {
		centre := math.Mod(150*since.Seconds(), 600) - 100
		beam := scalar.Ramp(float32(math.Hypot(float64(x)-centre, 1.3*float64(y-150))), 65, 45)
		return v * (0.4 + 0.8*float64(beam))
	}))
	require.Empty(t, s.changes)
}

// flag waves a striped thing to and fro for 4 s in every 12.
func flag(picture *image.Gray, since time.Duration) {
	var swing float64
	if since%(12*second) < 4*second {
		swing = 30 * math.Sin(math.Pi*since.Seconds())
	}
	box(image.Rect(150, 170, 180, 200).Add(image.Pt(int(swing), 0)), 0)(picture, 0)
}

func TestSomethingAnchoredIsSaidOnceAndHidesNoCyclist(t *testing.T) {
	long(t)
	s := warm(t, DefaultSettings())
	var muted int
	counted := func(picture *image.Gray, since time.Duration) {
		muted += s.result.Muted
		flag(picture, since)
	}
	s.play(nobody(), time.Minute, counted)
	require.Len(t, s.started(), 1)
	require.Greater(t, muted, 1)

	s.changes = nil
	ride := scene.New(1, s.now+7*second)
	ride.Deserted = true
	s.play(ride, 12*second, counted)
	require.Contains(t, s.causes(), TooFast)
}

func TestALikePassageIsNumberedAsARepeat(t *testing.T) {
	long(t)
	s := warm(t, DefaultSettings())
	s.play(scene.New(2, second, 21*second, 41*second, 7*time.Minute), 7*time.Minute+15*second, nil)
	var repeats []int
	for _, c := range s.changes {
		if c.Phase == Ended {
			repeats = append(repeats, c.Repeat)
		}
	}
	require.Equal(t, []int{0, 1, 2, 0}, repeats)
}

func TestOneLargeFastThingIsOneEventAndNoCrowd(t *testing.T) {
	long(t)
	s := seasoned(t)
	s.play(scene.New(2), 8*second, box(image.Rect(-130, 40, 0, 240), 90))
	require.Len(t, s.started(), 1)
	for _, c := range s.changes {
		require.NotEqual(t, CrowdScatter, c.Cause)
	}
}

func TestSomeoneCloseIsUnusualUntilMarked(t *testing.T) {
	long(t)
	// Its inside is flat, and it moves too slowly for its outline to tell much.
	near := perPixel(func(x, y int, v float64, since time.Duration) float64 {
		if math.Hypot(float64(x)-80-4*since.Seconds(), float64(y-200)/2) < 50 {
			return 30
		}
		return v
	})
	s := seasoned(t)
	s.play(scene.New(2), second, nil)
	s.play(scene.New(2), 3*second, near)
	require.Equal(t, []Cause{UnusualShape}, s.causes())
	example := s.Example(1)
	require.Contains(t, example.stored.Verdict.Peaks, "mass")

	s = seasoned(t)
	s.Trust([]*Example{example})
	s.play(scene.New(2), second, nil)
	s.play(scene.New(2), 3*second, near)
	require.Empty(t, s.changes)
}

var (
	yardOnce  sync.Once
	yardModel *Model
	// yardStart is a Monday, and yardEvening is when the model of the days from then ends.
	yardStart   = time.Date(2025, time.June, 2, 0, 0, 0, 0, time.UTC)
	yardEvening = yardStart.Add(4*24*time.Hour - 2*time.Hour)
)

func daysOfTheYard(t *testing.T) *Model {
	yardOnce.Do(func() {
		v := newYardWatch(t, yardStart)
		for range 3 * 24 { // a quarter of each hour teaches as much
			v.watch(15 * time.Minute)
			v.Break()
			v.clock = v.clock.Add(45 * time.Minute)
		}
		v.watch(yardEvening.Sub(v.clock))
		yardModel = v.Model()
	})
	return yardModel
}

func resumedYard(t *testing.T, model *Model) *yardWatch {
	v := newYardWatch(t, yardEvening)
	var err error
	v.Detector, err = Resume(model, DefaultSettings())
	require.NoError(t, err)
	t.Cleanup(v.Close)
	return v
}

// night returns the causes of one with a large crate, and people about at some hour.
func night(
	t *testing.T, model *Model, marks []*Example, crate image.Point, hour int,
) (causes []Cause, examples []*Example) {
	v := resumedYard(t, model)
	v.Trust(marks)
	v.yard.open = func(at time.Time) bool { return at.Hour() == hour && at.Minute() < 20 }
	for minute := range (hour + 3) * 60 {
		v.yard.crate = image.Rectangle{}
		if minute == 10 {
			v.yard.crate = image.Rect(0, 0, 24, 20).Add(crate)
		}
		for _, e := range v.watch(time.Minute) {
			example := v.Example(e.Serial)
			if e.Cause == UnusualScene || e.Cause == UnusualTime {
				causes, examples = append(causes, e.Cause), append(examples, example)
			}
		}
	}
	return slices.Compact(causes), examples
}

func TestMarksOfTheSceneAndOfTheHourExcuseOnlyTheirLike(t *testing.T) {
	long(t)
	t.Parallel()
	model := daysOfTheYard(t)
	causes, marks := night(t, model, nil, image.Pt(14, 4), 1)
	require.Equal(t, []Cause{UnusualScene, UnusualTime}, causes)
	require.NotEqual(t, marks[0].Excuses(), marks[1].Excuses())
	causes, _ = night(t, model, marks, image.Pt(14, 4), 1)
	require.Empty(t, causes)
	causes, _ = night(t, model, marks, image.Pt(26, 26), 4)
	require.Equal(t, []Cause{UnusualScene, UnusualTime}, causes)
}
