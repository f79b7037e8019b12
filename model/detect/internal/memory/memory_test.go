package memory

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
)

var (
	grid   = core.Grid{Cols: 24, Rows: 16}
	monday = time.Date(2025, time.March, 3, 0, 0, 0, 0, time.UTC)
	plain  = Measure{Name: "plain", Least: 1, Margin: 1.25, Fewest: 3, Most: 3}
	timely = Measure{Name: "timely", Least: 1, Margin: 2, Fewest: 1, Most: 2, ByHour: true}
)

const door, corner = 100, 300 // cells

// A camera shows one measure to a memory.
type camera struct {
	*Account
	clock time.Time
}

func newCamera(m Measure, o Options) *camera {
	return &camera{New(grid, o).Open("cue", []Measure{m}), monday}
}

func cellAt(cell int) image.Rectangle { return image.Rect(0, 0, 1, 1).Add(grid.Locate(cell)) }

// show plays some time with a value at a cell, and reports whether that stood out at first.
func (c *camera) show(length time.Duration, cell int, value float32) (stoodOut bool) {
	for start, end := c.clock, c.clock.Add(length); c.clock.Before(end); c.clock = c.clock.Add(window) {
		c.memory.Advance(window, 0, c.clock)
		stoodOut = stoodOut || (c.clock.Equal(start) && c.Strength(0, cell, value) > 1)
		c.Note(0, cellAt(cell), value)
		c.Close(0, window)
	}
	return stoodOut
}

func (c *camera) rest(length time.Duration) { c.show(length, 0, 0) }

// visits plays some of 2, six hours apart, and returns which stood out.
func (c *camera) visits(n int) (stoodOut []bool) {
	for range n {
		stoodOut = append(stoodOut, c.show(window, door, 2))
		c.rest(6*time.Hour - window)
	}
	return stoodOut
}

func (c *camera) reopened(t *testing.T) *camera {
	other := newCamera(c.series[0].Measure, c.memory.options)
	require.NoError(t, other.memory.Restore(c.memory.Save()))
	other.clock = c.clock
	return other
}

func TestWhatRecursAtAPlaceIsUsualThereAlone(t *testing.T) {
	c := newCamera(plain, Options{})
	require.Equal(t, []bool{true, true, true, false}, c.visits(4))
	c = c.reopened(t)
	require.False(t, c.show(window, door, 2))
	require.True(t, c.show(window, corner, 2), "elsewhere")
	require.True(t, c.show(window, door, 3), "much more of it")

	require.NotContains(t, newCamera(plain, Options{NoOccasions: true}).visits(6), false)
}

func TestOneOccasionTeachesNothingHoweverLong(t *testing.T) {
	c := newCamera(plain, Options{})
	c.show(20*time.Hour, door, 2)
	c.rest(6 * time.Hour)
	require.True(t, c.show(window, door, 2))
}

func TestWhatHasStoppedIsForgottenInFourWeeks(t *testing.T) {
	c := newCamera(plain, Options{})
	c.visits(3)
	c.rest(26 * day)
	require.Less(t, c.Strength(0, door, 2), float32(1))
	c.rest(2 * day)
	require.Greater(t, c.Strength(0, door, 2), float32(1))
}

func TestAtFirstATrustingMeasureTakesWhatItHasSeenForUsual(t *testing.T) {
	m := plain
	m.Needs, m.Trusting = window, day
	c := newCamera(m, Options{})
	require.False(t, c.Known())
	require.Equal(t, []bool{false, false}, c.visits(2))
	c.rest(day)
	require.True(t, c.show(window, door, 2))
}

func TestAVerdictExcusesItsPlaceUntilItIsTakenBack(t *testing.T) {
	c := newCamera(plain, Options{})
	c.show(window, door, 2)
	c.Flag(0, cellAt(door), 2, time.Minute)
	c.Flag(0, cellAt(corner), 2, time.Minute)
	var v Verdict
	c.Recall(&v, cellAt(door), time.Minute)

	c.memory.Trust([]Verdict{v}, nil)
	require.Less(t, c.Strength(0, door, 2), float32(1))
	require.Greater(t, c.Strength(0, door, 4), float32(1))
	require.Greater(t, c.Strength(0, corner, 2), float32(1))
	c.memory.Trust(nil, nil)
	require.Greater(t, c.Strength(0, door, 2), float32(1))
}

// trade plays the days of a shop that is in use from 9 to 18 on some of them, and returns how
// many of those hours stood out.
func (c *camera) trade(days int, opens func(time.Weekday) bool) (unusual int) {
	for end := c.clock.AddDate(0, 0, days); c.clock.Before(end); {
		var activity float32
		if opens(c.clock.Weekday()) && c.clock.Hour() >= 9 && c.clock.Hour() < 18 {
			activity = 10
		}
		if c.show(time.Hour, door, activity) {
			unusual++
		}
	}
	return unusual
}

func daily(time.Weekday) bool { return true }

func TestTheHourCountsOnceThereAreDaysAndAClock(t *testing.T) {
	c := newCamera(timely, Options{})
	c.trade(2, daily)
	require.False(t, c.show(time.Hour, door, 10))
	c.trade(2, daily)
	c.rest(3 * time.Hour)
	require.True(t, c.show(time.Hour, door, 10))
	c.memory.Advance(window, 0, time.Time{})
	require.False(t, c.Known())
}

func TestWeekendsAreLearnedWhenThereAreTheWeeks(t *testing.T) {
	c := newCamera(timely, Options{})
	c.trade(21, func(d time.Weekday) bool { return d != time.Sunday })
	for days := range 7 {
		other := c.reopened(t)
		other.clock = c.clock.AddDate(0, 0, days).Add(12 * time.Hour)
		require.Equal(t, days == 6, other.show(window, door, 10), other.clock.Weekday())
	}
	require.Equal(t, []float32{0, 1}, []float32{c.memory.ByHour()[3], c.memory.ByHour()[12]})
}

func TestHabitsKeepTheirHourWhenTheClocksChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for _, month := range []time.Month{time.March, time.October} {
		c := newCamera(timely, Options{})
		c.clock = time.Date(2025, month, 15, 0, 0, 0, 0, berlin)
		require.Zero(t, c.trade(21, daily))
		c.rest(7 * time.Hour)
		require.True(t, c.show(window, door, 10))
	}
}

func TestOneNightsVisitStaysUnusualButNewHoursDoNot(t *testing.T) {
	c := newCamera(timely, Options{})
	c.trade(14, daily)
	c.rest(3 * time.Hour)
	var unusual []bool
	for range 4 {
		unusual = append(unusual, c.show(time.Hour, door, 10))
		c.trade(1, daily)
		c.clock = c.clock.Add(-time.Hour)
	}
	require.Equal(t, []bool{true, true, false, false}, unusual)
}

// raised plays weeks of cues whose peaks have some scales, and returns the events a day that each
// raised in the last two.
func raised(sensitivity float64, scales ...float64) (perDay []float64, _ *Memory) {
	m, rng := New(grid, Options{}), rand.New(rand.NewPCG(1, 1))
	perDay = make([]float64, len(scales))
	open := make([]Episodes, len(scales))
	for range scales {
		m.Open("cue", []Measure{plain})
	}
	for range keptWindows {
		m.Advance(window, m.footage, time.Time{})
		for i, a := range m.accounts {
			peak := float32(scales[i] * rng.ExpFloat64())
			if peak > a.Threshold(sensitivity) && m.footage > 14*day {
				perDay[i] += 1.0 / 14
			}
			a.Tally(&open[i], peak, 1, time.Minute)
			a.Close(peak, window)
		}
	}
	return perDay, m
}

func TestTheCuesShareTheWholeRateByRarity(t *testing.T) {
	for sensitivity, aim := range map[float64]float64{0.5: 2, 0.62: 6, 0.75: 20} {
		perDay, m := raised(sensitivity, 1, 30, 0.01)
		require.InEpsilon(t, aim, perDay[0]+perDay[1], 0.3)
		require.InEpsilon(t, perDay[0], perDay[1], 0.6, "whatever their scales")
		require.Zero(t, perDay[2], "a cue that sees nothing leaves its share to the others")

		counts, footage := m.Raised()
		require.InEpsilon(t, aim, float64(counts[int(sensitivity*(Steps-1)+0.5)])/(footage.Hours()/24), 0.45)
	}
}

func TestOneAnomalyDoesNotHideTheNext(t *testing.T) {
	c := newCamera(plain, Options{})
	for _, peak := range []float32{0.2, 0.1, 0.3, 0.1, 0.2, 0.1, 9, 0.1, 0.3, 0.1} {
		c.Close(peak, window)
	}
	require.Equal(t, 3*window, c.UnseenFor(5))
	for _, peak := range []float32{0, 0, 0} {
		c.Close(peak, time.Hour)
	}
	require.InDelta(t, 1, c.Threshold(0.5), 0.01)
}

func TestOneRiseIsOnePeakHoweverSlowTheCamera(t *testing.T) {
	c := newCamera(plain, Options{})
	for _, peak := range []float32{0, 0, 0, 0, 9, 14, 15, 0, 0, 0} {
		c.Close(peak, time.Hour)
	}
	require.InDelta(t, 1, c.Threshold(0.5), 0.01)
}

func TestEachEventOfTheFirstDayRaisesTheBarForTheNext(t *testing.T) {
	c := newCamera(plain, Options{})
	m := c.memory
	m.Spend()
	require.InDelta(t, 1, c.Doubt(0.5, false), 0, "not in a trial")
	c.rest(2 * time.Hour)
	once := c.Doubt(0.5, false)
	m.Spend()
	require.Greater(t, once, float32(1))
	require.Greater(t, c.reopened(t).Doubt(0.5, false), once)
	require.Less(t, c.Doubt(0.75, true), once)

	c.rest(youth)
	m.Echo(true)
	require.Equal(t, []float32{1, lastingEcho}, []float32{c.Doubt(0.5, false), c.Doubt(0.5, true)})
	c.rest(window)
	require.InDelta(t, 1, c.Doubt(0.5, true), 0)
}

func TestAMeasureThatComesLateIsRankedByItsOwnHours(t *testing.T) {
	late := Measure{Name: "late", Least: 1, Margin: 1.25, Fewest: 1, Most: 28, Needs: day, Intermittent: true}
	c := newCamera(late, Options{})
	absent := func(length time.Duration) {
		for end := c.clock.Add(length); c.clock.Before(end); c.clock = c.clock.Add(time.Hour) {
			c.memory.Advance(time.Hour, 0, c.clock)
		}
	}
	for range 2 {
		absent(keptDays * day)
		require.False(t, c.Known())
		c.visits(5)
		require.True(t, c.Known())
		require.False(t, c.show(window, door, 2), "five visits in 30 hours are many, though not in four weeks")
	}
}

func TestABusyAfternoonRaisesTheBarUntilTheNextDay(t *testing.T) {
	c := newCamera(plain, Options{})
	c.rest(2*day + 14*time.Hour + window)
	for range 4 {
		c.memory.Spend()
	}
	require.InDelta(t, 1, c.Doubt(0.5, true), 0, "a run of anomalies does not hide its own end")
	c.rest(time.Hour)
	require.InDelta(t, 1.5, c.Doubt(0.5, true), 0)
	require.InDelta(t, 1, c.Doubt(0.75, true), 0, "four are few of twenty")

	later := c.reopened(t)
	later.clock = later.clock.Add(3 * day)
	later.rest(window)
	require.InDelta(t, 1, later.Doubt(0.5, true), 0, "after days of being off")
	c.rest(10 * time.Hour)
	require.InDelta(t, 1, c.Doubt(0.5, true), 0)
}

func TestACueKeepsAbreastOfAnotherOnlyWhileThatReads(t *testing.T) {
	m, favoured, abreast := New(grid, Options{}), plain, plain
	favoured.Portions, abreast.Abreast = 4, 0.75
	three := m.Open("three", []Measure{abreast})
	m.Open("four", []Measure{favoured})
	require.InDelta(t, 3, three.portions(), 0)
	for range 2 {
		m.Advance(window, 0, time.Time{})
		three.Close(0, window)
	}
	require.InDelta(t, 1, three.portions(), 0)
}

func TestACueHasItsPortionsOnlyWhileItReads(t *testing.T) {
	m, favoured := New(grid, Options{}), plain
	favoured.Portions = 4
	one, four := m.Open("one", []Measure{plain}), m.Open("four", []Measure{favoured})
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 * day / window {
		m.Advance(window, 0, time.Time{})
		peak := 10 * float32(random.ExpFloat64())
		one.Close(peak, window)
		four.Close(peak, window)
	}
	rate := func(a *Account) float64 { return a.record.rateOver(a.Threshold(0.5)) }
	require.InDelta(t, defaultRate/5, rate(one), 0.1)
	require.InDelta(t, 4*defaultRate/5, rate(four), 0.1)

	for range 2 {
		m.Advance(window, 0, time.Time{})
		one.Close(0, window)
	}
	require.InDelta(t, defaultRate, rate(one), 0.1)
}
