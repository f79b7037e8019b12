package detect

import (
	"errors"
	"image"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A spotter is a network that gives one label to whatever is painted by striped.
type spotter struct {
	label   string
	looks   atomic.Int32
	failure error
}

func (*spotter) Name() string { return "spotter" }

func (*spotter) Vectors(*image.Gray, image.Point) ([]uint8, error) { return nil, nil }

func (s *spotter) Things(square *image.RGBA, _ bool) ([]Thing, error) {
	s.looks.Add(1)
	var box image.Rectangle
	for i := 0; i < len(square.Pix); i += 4 {
		if square.Pix[i] == 255 {
			box = box.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(i%square.Stride/4, i/square.Stride)))
		}
	}
	if box.Empty() || s.label == "" {
		return nil, s.failure
	}
	return []Thing{{Label: s.label, Score: 0.6, Box: box}}, s.failure
}

func striped(at image.Rectangle, speed float64) effect {
	return func(picture *image.Gray, since time.Duration) {
		moved := at.Add(image.Pt(int(speed*since.Seconds()), 0))
		visible := moved.Intersect(picture.Rect)
		for y := visible.Min.Y; y < visible.Max.Y; y++ {
			for x := visible.Min.X; x < visible.Max.X; x++ {
				picture.Pix[y*picture.Stride+x] = uint8(20 + 235*(((x-moved.Min.X)/4+(y-moved.Min.Y)/5)%2))
			}
		}
	}
}

// stirring is someone who stands, and now and then waves a hand.
func stirring(picture *image.Gray, since time.Duration) {
	striped(image.Rect(100, 100, 124, 170), 0)(picture, 0)
	if since/(3*second)%2 == 1 {
		box(image.Rect(104, 110, 118, 124).Add(image.Pt(int(6*math.Sin(6*since.Seconds())), 0)), 0)(picture, 0)
	}
}

func watchedBy(t *testing.T, settings Settings, label string) (*showing, *spotter) {
	s, network := cold(t, settings), &spotter{label: label}
	s.Use(network)
	return s, network
}

func TestAnAnimalThatTurnsOutToBeAPersonIsSaidAtOnceAndStaysOne(t *testing.T) {
	s, network := watchedBy(t, armedSettings(), "dog")
	s.play(nobody(), 3*second, nil)
	require.Zero(t, network.looks.Load())
	s.play(nobody(), 12*second, func(picture *image.Gray, since time.Duration) {
		network.label = map[bool]string{false: "dog", true: "person"}[since >= 5*second && since < 8*second]
		striped(image.Rect(0, 120, 30, 170), 25)(picture, since)
	})
	require.Len(t, s.started(), 1)
	var first Change
	for _, c := range s.changes {
		if len(c.Labels) > 0 && c.Labels[0] == "person" && first.Serial == 0 {
			first = c
		}
	}
	require.InDelta(t, 3+7, first.LastTime.Seconds(), 1)
	require.Equal(t, []string{"person", "dog"}, s.result.Open[0].Labels)
}

func TestAPersonWhoGetsNowhereIsAnEventButAPosterOnlyOnce(t *testing.T) {
	long(t)
	s, _ := watchedBy(t, armedSettings(), "")
	s.play(nobody(), 15*second, stirring)
	require.Empty(t, s.changes, "without a label")

	s, network := watchedBy(t, armedSettings(), "person")
	s.play(nobody(), 75*second, stirring)
	require.Equal(t, []Cause{Armed}, slices.Compact(s.causes()))
	require.Equal(t, []string{"person"}, s.changes[0].Labels)
	s.changes = nil
	network.looks.Store(0)
	s.play(nobody(), time.Minute, stirring)
	require.Empty(t, s.started())
	require.LessOrEqual(t, network.looks.Load(), int32(25), "looks that find nothing are rationed")
}

func TestAFailingNetworkKeepsNoAlertFromALiveCamera(t *testing.T) {
	settings := armedSettings()
	settings.Live = true
	s, network := watchedBy(t, settings, "")
	network.failure = errors.New("busy")
	s.play(nobody(), 3*second, nil)
	s.play(nobody(), 6*second, striped(image.Rect(0, 120, 30, 170), 25))
	require.Len(t, s.started(), 1)
	require.True(t, s.result.SkipsLabels)
}

func TestAZoneCanWaitForAStayWhichIsThenNamed(t *testing.T) {
	long(t)
	settings := DefaultSettings()
	settings.Zones = []Zone{{Name: "yard", Polygon: Polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, StaySeconds: 15 * 60}}
	s, _ := watchedBy(t, settings, "truck")
	s.step = 10 * second
	s.play(nobody(), 2*time.Minute, nil)
	truck := striped(image.Rect(180, 150, 240, 190), 0)
	s.play(nobody(), 14*time.Minute, truck)
	require.Empty(t, s.changes)
	s.play(nobody(), 3*time.Minute, truck)
	require.Equal(t, []Cause{StaysTooLong}, s.causes())
	require.InDelta(t, 15, s.changes[0].Dwell.Minutes(), 0.5)
	require.Equal(t, []string{"truck"}, s.changes[len(s.changes)-1].Labels)
}

// A believer is a network that takes every subject for a person.
type believer struct{ spotter }

func (*believer) Things(square *image.RGBA, _ bool) ([]Thing, error) {
	return []Thing{{Label: "person", Score: 0.9, Box: square.Rect}}, nil
}

func TestAProwlerDoesNotBecomeUsual(t *testing.T) {
	long(t)
	t.Parallel()
	lastOfFourNights := func(network Network) (events []datedEvent) {
		v := resumedYard(t, daysOfTheYard(t))
		v.Use(network)
		for night := range 4 {
			v.clock = yardEvening.Add(time.Duration(24*night+3)*time.Hour + 55*time.Minute)
			v.Break()
			v.yard.open = func(at time.Time) bool { return at.Hour() == 2 }
			events = v.watch(20 * time.Minute)
			for range 2 { // the hours after are watched, and empty
				v.clock = v.clock.Add(time.Hour)
				v.watch(time.Minute)
			}
		}
		return slices.DeleteFunc(events, func(e datedEvent) bool { return e.Cause != UnusualTime })
	}
	require.Empty(t, lastOfFourNights(nil))
	require.NotEmpty(t, lastOfFourNights(new(believer)))
}

func TestAnUpgradedCameraWatchesWithItsPixelsWhileItLearnsANetwork(t *testing.T) {
	s := cold(t, DefaultSettings())
	s.step = time.Hour
	s.play(nobody(), 26*time.Hour, nil)
	require.Empty(t, s.Learning())
	s.Use(new(spotter))
	s.play(nobody(), 45*time.Hour, nil)
	require.Equal(t, [][]string{{"scene", "dwell"}, {"network"}}, [][]string{s.Cues(), s.Learning()})
	s.play(nobody(), 2*time.Hour, nil)
	require.Equal(t, []string{"scene", "network", "dwell"}, s.Cues())
	require.Equal(t, "spotter", s.Model().Network())
	s.Use(nil)
	s.play(nobody(), time.Hour, nil)
	require.Equal(t, []string{"scene", "dwell"}, s.Cues())
}
