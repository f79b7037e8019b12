package event

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

var (
	grid             = core.Grid{Cols: 45, Rows: 30}
	moving, standing = &Group{Reach: 8, Drift: 8}, &Group{Index: 1, Reach: 2}

	fast  = &Cause{Name: "fast", Group: moving, Patience: 3 * time.Second}
	large = &Cause{Name: "large", Group: moving, Patience: 3 * time.Second}
	odd   = &Cause{Name: "odd", Group: standing, Patience: 30 * time.Second}
	left  = &Cause{Name: "left", Group: standing, Patience: 30 * time.Second, Precedence: 1, Settles: time.Minute}
)

// A stream plays patches to a tracker, and keeps its changes.
type stream struct {
	*Tracker
	now, period time.Duration
	changes     []Change
}

func newStream() *stream { return &stream{Tracker: NewTracker(grid)} }

func patchAt(cause *Cause, col int, score float32) Patch {
	cell, _ := grid.Cell(col, 5)
	return Patch{Box: grid.Bounds(cell), Cell: cell, Cause: cause, Score: score, Weight: score, Sums: Sums{Blocks: 1}}
}

func stayed(p Patch, stay time.Duration) Patch {
	p.Stay = stay
	return p
}

func (s *stream) play(length time.Duration, patches ...Patch) {
	for end := s.now + length; s.now < end; s.now += max(s.period, sense.Interval) {
		s.Begin()
		for _, p := range patches {
			s.Flag(p)
		}
		s.Gather(0, s.now, &sense.Frame{Slow: s.period > 0}, nil)
		s.Expire(s.now, s.period)
		for _, c := range s.Changes() {
			c.Boxes = append([]image.Rectangle(nil), c.Boxes...)
			s.changes = append(s.changes, c)
		}
	}
}

func (s *stream) said(phase Phase) (names []string) {
	for _, c := range s.changes {
		if c.Phase == phase {
			names = append(names, c.Cause.Name)
		}
	}
	return names
}

func TestAFlickerIsNoEventAndAPauseEndsNone(t *testing.T) {
	s, p := newStream(), patchAt(fast, 5, 2)
	s.play(200*time.Millisecond, p)
	s.play(time.Second)
	require.Empty(t, s.changes)

	s.play(time.Second, p)
	s.play(2 * time.Second)
	s.play(time.Second, p)
	s.play(4 * time.Second)
	require.Equal(t, []string{"fast"}, s.said(Started))
	require.Equal(t, []string{"fast"}, s.said(Ended))
}

func TestAnEventIsNamedForWhatScoresMost(t *testing.T) {
	s := newStream()
	s.play(time.Second, patchAt(fast, 5, 1.1), patchAt(fast, 6, 1.1), patchAt(large, 7, 8))
	require.Equal(t, []string{"large"}, s.said(Started))
	require.Equal(t, []image.Rectangle{image.Rect(40, 40, 64, 48)}, s.changes[0].Boxes)
}

func TestOnePlacesEventSwallowsNoOthers(t *testing.T) {
	s, van := newStream(), patchAt(odd, 5, 2)
	s.play(time.Minute, van)
	s.play(time.Second, van, patchAt(odd, 12, 2), patchAt(fast, 5, 2))
	require.ElementsMatch(t, []string{"odd", "odd", "fast"}, s.said(Started))
}

func TestWhatSaysMoreRenamesAnEventAtOnceAndGivesItsBox(t *testing.T) {
	s, look, thing := newStream(), patchAt(odd, 5, 5), stayed(patchAt(left, 6, 1.1), 25*time.Second)
	look.Box = look.Box.Union(thing.Box)
	s.play(20*time.Second, look)
	require.True(t, s.Holds(thing, s.now))
	s.play(sense.Interval, look, thing)
	last := s.changes[len(s.changes)-1]
	require.Equal(t, []any{Updated, left, []image.Rectangle{thing.Box}}, []any{last.Phase, last.Cause, last.Boxes})
	require.Len(t, s.said(Started), 1)
}

func TestANewThingIsSaidWhereSomethingHasLongBeenAmiss(t *testing.T) {
	s, look, thing := newStream(), patchAt(odd, 5, 5), stayed(patchAt(left, 5, 2), 25*time.Second)
	s.play(5*time.Minute, look)
	require.False(t, s.Holds(thing, s.now))
	s.play(time.Second, look, thing)
	require.Equal(t, []string{"odd", "left"}, s.said(Started))
}

func TestAChangeForGoodIsSaidOnce(t *testing.T) {
	s := newStream()
	s.period = 10 * time.Minute
	s.play(s.period, stayed(patchAt(left, 5, 2), s.period))
	require.Len(t, s.said(Started), 1, "one picture is enough")
	s.play(s.period)
	require.Empty(t, s.said(Ended), "and it may miss one")
	s.play(time.Hour)
	s.play(time.Hour, patchAt(odd, 5, 2))
	require.Len(t, s.said(Started), 1)

	s.play(24 * time.Hour)
	s.play(time.Hour, patchAt(odd, 5, 2))
	require.Equal(t, []string{"left", "odd"}, s.said(Started))
}

func TestAThingWithNoRoomJoinsTheNearestOfItsOwnSortAndIsCounted(t *testing.T) {
	s := newStream()
	var things []Patch
	for n := range perGroup {
		things = append(things, patchAt(odd, 5*n, 2))
		s.play(25*time.Second, things...)
	}
	s.play(sense.Interval, patchAt(odd, 44, 2))
	require.Equal(t, 1, s.Joined())
	last := s.changes[len(s.changes)-1]
	require.Equal(t, []any{Updated, perGroup}, []any{last.Phase, last.Serial})
	s.play(time.Second, patchAt(fast, 44, 2))
	require.Equal(t, "fast", s.said(Started)[perGroup])
}
