package detect

import (
	"bytes"
	"image"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

// reopened returns what a detector has learned, by way of its file.
func reopened(t *testing.T, d *Detector) (*Detector, error) {
	var file bytes.Buffer
	_, err := d.Model().WriteTo(&file)
	require.NoError(t, err)
	model, err := ReadModel(&file)
	require.NoError(t, err)
	return Resume(model, model.Settings())
}

func TestAnEmptyPlaceIsWatchedAndItsFirstVisitorIsTheAnomaly(t *testing.T) {
	long(t)
	s := cold(t, DefaultSettings())
	s.play(nobody(), time.Minute, nil)
	require.Equal(t, []State{Learning, Watching}, s.states)

	d, err := reopened(t, s.Detector)
	s = newShowing(t, d, err)
	visitor := box(image.Rect(-12, 150, 0, 185), 16)
	for visits := range 2 {
		s.play(nobody(), 10*second, visitor)
		s.play(nobody(), 20*second, nil)
		require.Len(t, s.started(), visits+1)
	}
	require.Equal(t, UnusualPlace, s.changes[0].Cause)
}

func TestAPlaceThatComesIntoUseStopsAlerting(t *testing.T) {
	long(t)
	s := cold(t, DefaultSettings())
	s.play(nobody(), time.Minute, nil)
	s.play(scene.New(1), 4*time.Minute, nil)
	s.changes = nil
	s.play(scene.New(2, s.now+20*second), 30*second, nil)
	require.Equal(t, []Cause{TooFast}, s.causes())
}

func TestAFormerViewOutlastsARestart(t *testing.T) {
	long(t)
	s := warm(t, DefaultSettings())
	s.play(scene.New(2), 45*second, shifted(func(time.Duration) (dx, dy float32) { return 57, 35 }))
	require.Contains(t, s.states, Moved)

	d, err := reopened(t, s.Detector)
	s = newShowing(t, d, err)
	s.play(scene.New(2, 12*second), 15*second, nil)
	require.NotContains(t, s.states, Learning)
	require.Len(t, s.started(), 1)
	require.Greater(t, s.History(), trained.Footage())
}

func TestAModelOfThreeFullViewsIsUnder16MB(t *testing.T) {
	long(t)
	// Dense movement fills the sample of each view.
	s, rng := cold(t, DefaultSettings()), rand.New(rand.NewPCG(1, 1))
	texture := make([]uint8, 4096)
	for i := range texture {
		texture[i] = uint8(rng.IntN(2) * 200)
	}
	s.play(nobody(), 3*time.Minute, func(picture *image.Gray, since time.Duration) {
		for i := 120 * picture.Stride; i < len(picture.Pix); i++ {
			x, y := i%picture.Stride+int(since/Interval), i/picture.Stride
			picture.Pix[i] = texture[(x/5+y/5*97)%len(texture)]
		}
	})
	full := formerView{s.health.Signature(), s.History(), s.save()}
	require.Greater(t, 3*full.Sections.size(), 16_000_000)
	s.former = []formerView{full, full}

	size, err := s.Model().WriteTo(io.Discard)
	require.NoError(t, err)
	require.Less(t, size, int64(16_000_000))
	_, err = reopened(t, s.Detector)
	require.NoError(t, err)
}

func TestAModelOfTheNightResumesByDay(t *testing.T) {
	s := cold(t, DefaultSettings())
	// Under infrared, dark things can be bright, and the lamp's light falls off.
	s.play(scene.New(1), 35*second, perPixel(func(x, y int, v float64, _ time.Duration) float64 {
		return (255 - v) * (1 - float64(x+y)/800)
	}))
	d, err := reopened(t, s.Detector)
	s = newShowing(t, d, err)
	s.play(scene.New(2), 15*second, nil)
	require.Equal(t, []State{Watching}, s.states)
}

func TestSomeoneBeforeTheLensAndABriefDarknessAreNoFault(t *testing.T) {
	long(t)
	s, sc := warm(t, DefaultSettings()), scene.New(2)
	s.play(sc, 2*second, nil)
	s.play(sc, time.Minute, box(image.Rect(60, 20, 320, 240), 0.3))
	s.play(sc, 2*second, nil)
	s.play(sc, 6*second, perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return v / 100 }))
	s.play(sc, 2*second, nil)
	require.Equal(t, []State{Watching}, s.states)
}

func TestAVisitByNightIsUnusualOnceThereAreDays(t *testing.T) {
	long(t)
	t.Parallel()
	v := resumedYard(t, daysOfTheYard(t))
	v.watch(4 * time.Hour)
	v.yard.open = func(time.Time) bool { return true }
	events := v.watch(15 * time.Minute)
	require.Len(t, events, 1)
	require.Equal(t, UnusualTime, events[0].Cause)
	require.Greater(t, events[0].UnseenFor, 24*time.Hour)
}
