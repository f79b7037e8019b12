package detect

import (
	"image"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

// ride plays a cyclist, and returns the highest score.
func (s *showing) ride(seed uint64, alter effect) float32 {
	s.Break()
	from := len(s.scores)
	s.play(scene.New(seed, s.now+second), 8*second, alter)
	return slices.Max(s.scores[from:])
}

func TestTrustIsLearnedAtOnceAndCanBeUndone(t *testing.T) {
	s := warm(t, DefaultSettings())
	require.Greater(t, s.ride(2, nil), float32(2))
	require.Nil(t, s.Example(2))
	s.Trust([]*Example{s.Example(1)})
	require.Less(t, s.ride(3, nil), float32(0.7))

	doubled := func(picture *image.Gray, _ time.Duration) {
		for y := 168; y < 207; y++ {
			copy(picture.Pix[(y-36)*picture.Stride:][:picture.Stride], picture.Pix[y*picture.Stride:])
		}
	}
	require.Greater(t, s.ride(3, doubled), float32(1), "something twice the size")

	s.Trust(nil)
	require.Greater(t, s.ride(3, nil), float32(2))
}

func TestAModelIsRefittedOnlyForOtherExamples(t *testing.T) {
	s := warm(t, DefaultSettings())
	s.ride(2, nil)
	examples := []*Example{s.Example(1)}
	s.Trust(examples)
	require.NoError(t, s.Refit(t.Context()))

	refits := func(trusted []*Example) int {
		d, err := Resume(s.Model(), DefaultSettings())
		resumed := newShowing(t, d, err)
		if trusted != nil {
			d.Trust(trusted)
		}
		resumed.play(scene.New(2), second, nil)
		return d.view.fitter.Refits()
	}
	require.Equal(t, 1, refits(nil), "it trusts what it has not been told to")
	require.Zero(t, refits(examples))
}

func TestAdjustTakesEffectInMidEvent(t *testing.T) {
	all := Polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	settings := DefaultSettings()
	settings.Zones = []Zone{{Name: "sky", Polygon: Polygon{{0, 0}, {1, 0}, {1, 0.1}}}, {Name: "all", Polygon: all}}
	s, ride := warm(t, settings), scene.New(2, 0)
	s.play(ride, 2*second, nil)

	settings.Zones, settings.Ignore = settings.Zones[1:], []Polygon{all}
	require.NoError(t, s.Adjust(settings))
	s.play(ride, 4*second, nil)
	last := s.changes[len(s.changes)-1]
	require.Equal(t, []any{Ended, 20, ZoneSet(1)}, []any{last.Phase, last.LastFrame, last.Zones})
	require.Equal(t, []State{Watching, Covered}, s.states)
}

func TestWhatADetectorShowsOfItself(t *testing.T) {
	s := cold(t, DefaultSettings())
	s.play(scene.New(1), 15*second, nil)
	require.InDelta(t, 0.5, s.Progress(), 0.02)
	require.Nil(t, s.Habits())

	s = warm(t, DefaultSettings())
	s.play(scene.New(2, 0), 2*second, nil)
	const wallX, wallY, cyclistX, cyclistY = 8, 8, 84, 185
	require.InDelta(t, 175, s.Background().GrayAt(cyclistX, cyclistY).Y, 25, "paving")
	require.Greater(t, s.Foreground().GrayAt(cyclistX, cyclistY).Y, uint8(60))
	require.Zero(t, s.Foreground().GrayAt(wallX, wallY).Y)
	habits, path := s.Habits(), 23*sceneGrid.Cols+20
	require.Zero(t, habits.Traffic[0])
	require.Greater(t, habits.Traffic[path], float32(0.2))
	require.InDelta(t, 14, habits.Speed[path], 3)
}

func TestExampleFormat1Opens(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.example")
	require.NoError(t, err)
	example := new(Example)
	require.NoError(t, example.UnmarshalBinary(data))
	s := warm(t, DefaultSettings())
	before := s.ride(3, nil)
	s.Trust([]*Example{example})
	require.Less(t, s.ride(3, nil), before/2)

	for size := range data {
		require.Error(t, example.UnmarshalBinary(data[:size]))
	}
}

// The fixture is of a large box at the bottom left.
func TestExampleFormat2Opens(t *testing.T) {
	long(t)
	data, err := os.ReadFile("testdata/v2.example")
	require.NoError(t, err)
	example := new(Example)
	require.NoError(t, example.UnmarshalBinary(data))
	require.Contains(t, example.stored.Verdict.Peaks, "mass")
	for _, trusted := range [][]*Example{nil, {example}} {
		s := seasoned(t)
		s.Trust(trusted)
		s.play(scene.New(2), second, nil)
		s.play(scene.New(2), second, box(image.Rect(40, 130, 130, 240), 8))
		require.Equal(t, trusted == nil, len(s.changes) > 0)
	}
}
