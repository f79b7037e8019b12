package detect

import (
	"image"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

func TestWrongDirectionAndUnusualPlace(t *testing.T) {
	long(t)
	sc := scene.New(1)
	// oneWay slides a strip of walkers along, by some pixels a frame.
	strip := sc.Draw(nil, 0)
	oneWay := func(direction time.Duration, top int) effect {
		return func(picture *image.Gray, since time.Duration) {
			for y := range 50 {
				for x := range scene.Size.X {
					from := strip.Pix[(150+y)*strip.Stride+(x+100*scene.Size.X-int(direction*since/Interval))%scene.Size.X]
					if from < 110 {
						picture.Pix[(top+y)*picture.Stride+x] = from / 2
					}
				}
			}
		}
	}
	lesson := cold(t, DefaultSettings())
	lesson.play(nobody(), time.Second, nil)
	lesson.play(nobody(), 5*time.Minute, oneWay(2, 180))
	require.Empty(t, lesson.changes)

	for want, change := range map[Cause]effect{WrongDirection: oneWay(-2, 180), UnusualPlace: oneWay(2, 15)} {
		d, err := Resume(lesson.Model(), DefaultSettings())
		s := newShowing(t, d, err)
		s.play(nobody(), 4*second, change)
		require.NotEmpty(t, s.changes, want)
		require.Equal(t, want, s.changes[0].Cause)
	}
}

// box paints a thing with some texture, which may move by so many pixels a second.
func box(at image.Rectangle, speed float64) effect {
	return func(picture *image.Gray, since time.Duration) {
		moved := at.Add(image.Pt(int(speed*since.Seconds()), 0))
		visible := moved.Intersect(picture.Rect)
		for y := visible.Min.Y; y < visible.Max.Y; y++ {
			for x := visible.Min.X; x < visible.Max.X; x++ {
				picture.Pix[y*picture.Stride+x] = uint8(60 + 30*((x-moved.Min.X)/11%2) + 25*((y-moved.Min.Y)/7%2))
			}
		}
	}
}

func (s *showing) causes() (causes []Cause) {
	for _, c := range s.started() {
		causes = append(causes, c.Cause)
	}
	return causes
}

func TestACartAtWalkingPaceHasAnUnusualShape(t *testing.T) {
	s := warm(t, DefaultSettings())
	s.play(scene.New(2), 10*second, box(image.Rect(-60, 160, 0, 200), 14))
	require.Equal(t, []Cause{UnusualShape}, s.causes())
}

func TestACrowdThatScattersIsOneEvent(t *testing.T) {
	s, crowd := warm(t, DefaultSettings()), scene.New(2)
	s.play(crowd, 3*second, nil)
	s.play(crowd, 3*second, func(picture *image.Gray, since time.Duration) {
		crowd.Draw(picture, 3*second+since+3*min(since, since*since/second)) // gathering speed
	})
	require.Len(t, s.started(), 1)
	require.Equal(t, CrowdScatter, s.changes[len(s.changes)-1].Cause)
}

var bag = box(image.Rect(200, 190, 214, 202), 0)

func TestALeftBagAlertsWithoutHidingACyclist(t *testing.T) {
	long(t)
	s, sc := warm(t, DefaultSettings()), scene.New(2, 50*second)
	s.play(sc, 5*second, nil)
	s.play(sc, 55*second, bag)
	require.Equal(t, []Cause{StaysTooLong, TooFast}, s.causes())
	first := s.changes[0]
	require.InDelta(t, 30, first.Dwell.Seconds(), 5)
	require.True(t, first.Boxes[0].Overlaps(image.Rect(200, 190, 214, 202)))

	s.play(sc, 60*second, nil)
	require.Len(t, s.started(), 2, "taking it away is no event")
	require.Empty(t, s.result.Open)
}

func TestAPlaceWhereThingsStayEarnsPatience(t *testing.T) {
	long(t)
	s := warm(t, DefaultSettings())
	s.clock = time.Date(2025, time.June, 2, 8, 0, 0, 0, time.UTC)
	visit := func(stay time.Duration, thing effect) (alerted bool) {
		s.clock, s.changes = s.clock.Add(time.Hour), nil
		for range 2 { // quiet hours part it from the last visit
			s.play(nobody(), second, nil)
			s.clock = s.clock.Add(time.Hour)
		}
		s.play(nobody(), 5*second, nil)
		s.play(nobody(), stay, thing)
		s.play(nobody(), 35*second, nil)
		return len(s.started()) > 0
	}
	var alerts []bool
	for range 4 {
		alerts = append(alerts, visit(40*second, bag))
	}
	require.Equal(t, []bool{true, true, false, false}, alerts)
	require.True(t, visit(40*second, box(image.Rect(60, 100, 74, 112), 0)), "elsewhere")
	require.True(t, visit(3*time.Minute, bag), "but not without end")
}

func TestWhatHadLongBeenThereIsSaidOnceToBeGoneThoughTheLightHasChanged(t *testing.T) {
	long(t)
	picture := image.Rect(100, 80, 140, 110)
	s := cold(t, DefaultSettings())
	s.step = second
	s.play(nobody(), time.Hour, box(picture, 0))
	d, err := reopened(t, s.Detector)
	s = newShowing(t, d, err)
	s.play(nobody(), 5*second, box(picture, 0))
	s.play(nobody(), 2*time.Minute, perPixel(func(_, _ int, v float64, _ time.Duration) float64 { return 0.6 * v }))
	require.Equal(t, []Cause{Gone}, s.causes())
	require.InDelta(t, 10, s.changes[0].Dwell.Seconds(), 3)
	require.True(t, picture.In(s.changes[0].Boxes[0]) && s.changes[0].Boxes[0].In(picture.Inset(-8)), s.changes[0].Boxes)
	require.Empty(t, s.result.Open)
}

func TestASlowCameraIsWatchedByTheCuesThatNeedNoMovement(t *testing.T) {
	long(t)
	for _, period := range []time.Duration{5 * second, 30 * time.Minute} {
		s, parcel := cold(t, DefaultSettings()), image.Rect(100, 80, 140, 110)
		s.step = period
		s.play(nobody(), 60*period, nil)
		require.Equal(t, []State{Learning, Watching}, s.states)
		require.True(t, s.result.Slow)
		require.Subset(t, []string{"scene", "dwell"}, s.Cues())
		require.Equal(t, period > time.Minute, slices.Contains(s.Cues(), "scene"), "which needs a day")
		require.InEpsilon(t, 60*period, s.History(), 0.05)
		s.play(nobody(), 3*time.Hour, box(parcel, 0))
		s.play(nobody(), 20*period, nil)
		require.Equal(t, []Cause{StaysTooLong, Gone}, s.causes(), period)
	}
}

func TestWhatWasThereAtFirstOrIsOnlyLightDoesNotStay(t *testing.T) {
	long(t)
	s := cold(t, DefaultSettings())
	s.play(scene.New(1), 40*second, bag)
	s.play(scene.New(1), 45*second, nil)
	s.play(scene.New(1), 45*second, perPixel(func(x, y int, value float64, _ time.Duration) float64 {
		return value * (1 - 0.35*math.Exp(-math.Pow(math.Hypot(float64(x-100), float64(y-150))/60, 2))) // a soft shadow
	}))
	require.Empty(t, s.changes)
}
