package detect

import (
	"image"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/internal/raster"
)

var sceneGrid = core.FitGrid(scene.Size, WorkingPixels)

// A showing plays scenes to a detector, and notes what it says.
type showing struct {
	*Detector
	t   *testing.T
	now time.Duration
	// clock, unless it is zero, is the time of day when now is zero.
	clock   time.Time
	picture *image.Gray
	step    time.Duration
	// damagePeriod, if positive, is the frames from one damaged one to the next.
	damagePeriod int

	scores  []float32
	states  []State
	changes []Change
}

// An effect alters a picture, given the time since it was first applied.
type effect func(picture *image.Gray, since time.Duration)

func newShowing(t *testing.T, d *Detector, err error) *showing {
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return &showing{Detector: d, t: t, step: Interval}
}

func cold(t *testing.T, settings Settings) *showing {
	d, err := New(sceneGrid, settings)
	return newShowing(t, d, err)
}

var (
	trainOnce sync.Once
	trained   *Model
)

// warm starts from a model of the scene with walkers only.
func warm(t *testing.T, settings Settings) *showing {
	trainOnce.Do(func() {
		s := cold(t, DefaultSettings())
		s.play(scene.New(1), 32*time.Second, nil)
		trained = s.Model()
	})
	d, err := Resume(trained, settings)
	return newShowing(t, d, err)
}

var (
	seasonOnce    sync.Once
	seasonedModel *Model
)

// seasoned is warm, with enough footage for the coarse cue too.
func seasoned(t *testing.T) *showing {
	seasonOnce.Do(func() {
		s := cold(t, DefaultSettings())
		s.play(scene.New(1), 90*time.Second, nil)
		seasonedModel = s.Model()
	})
	d, err := Resume(seasonedModel, DefaultSettings())
	return newShowing(t, d, err)
}

func (s *showing) play(sc *scene.Scene, length time.Duration, alter effect) {
	for start := s.now; s.now < start+length; s.now += s.step {
		s.picture = sc.Draw(s.picture, s.now)
		if alter != nil {
			alter(s.picture, s.now-start)
		}
		frame := Frame{Pix: s.picture.Pix, Number: len(s.scores) + 1, Time: s.now}
		frame.Damaged = s.damagePeriod > 0 && frame.Number%s.damagePeriod == 0
		if !s.clock.IsZero() {
			frame.Clock = s.clock.Add(s.now)
		}
		r, err := s.Process(frame)
		require.NoError(s.t, err)
		s.scores, s.states = append(s.scores, r.Score), slices.Compact(append(s.states, r.State))
		for _, c := range r.Changes {
			c.Boxes = slices.Clone(c.Boxes)
			s.changes = append(s.changes, c)
		}
	}
}

func (s *showing) started() []Change {
	return slices.DeleteFunc(slices.Clone(s.changes), func(c Change) bool { return c.Phase != Started })
}

func perPixel(f func(x, y int, value float64, since time.Duration) float64) effect {
	return func(picture *image.Gray, since time.Duration) {
		for i, p := range picture.Pix {
			picture.Pix[i] = uint8(min(max(f(i%picture.Stride, i/picture.Stride, float64(p), since), 0), 255))
		}
	}
}

func shifted(by func(since time.Duration) (dx, dy float32)) effect {
	return func(picture *image.Gray, since time.Duration) {
		dx, dy := by(since)
		raster.Shift(picture.Pix, slices.Clone(picture.Pix), scene.Size, dx, dy)
	}
}

// nobody leaves the square empty but for the camera's noise.
func nobody() *scene.Scene {
	s := scene.New(1)
	s.Deserted = true
	return s
}

func long(t *testing.T) {
	if testing.Short() {
		t.Skip("plays minutes of video")
	}
}
