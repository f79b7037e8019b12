package hours

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
)

var (
	grid    = core.Grid{Cols: 12, Rows: 9}
	visitor = []flow.Observation{{Cell: 0, Weight: 255}, {Cell: 1, Weight: 255}}
)

// show plays a minute, and reports whether the cue finds it unusual.
func show(c *Cue, at time.Time, moving bool) bool {
	f := &cue.Frame{Elapsed: time.Minute, Clock: at}
	if moving {
		f.Observations = visitor
	}
	blocks := c.Score(f)
	_ = c.Learn(f, nil)
	return len(blocks) > 0 && blocks[0].Strength > tail.Level(rarity.DefaultSensitivity)
}

// trade plays the days of a shop that is in use from 9 to 18 on some of them. It returns
// the time after them, and how many minutes were unusual.
func trade(c *Cue, from time.Time, days int, opens func(time.Weekday) bool) (end time.Time, unusual int) {
	end = from.AddDate(0, 0, days)
	for at := from; at.Before(end); at = at.Add(time.Minute) {
		if show(c, at, opens(at.Weekday()) && at.Hour() >= 9 && at.Hour() < 18) {
			unusual++
		}
	}
	return end, unusual
}

func daily(time.Weekday) bool { return true }

var monday = time.Date(2025, time.March, 3, 0, 0, 0, 0, time.UTC)

func TestItIsSilentUntilItHasDaysAndWithoutAClock(t *testing.T) {
	c := New(grid)
	next, _ := trade(c, monday, 2, daily)
	require.False(t, show(c, next.Add(2*time.Hour), true))
	next, _ = trade(c, next.Add(3*time.Hour), 2, daily)
	require.True(t, show(c, next.Add(2*time.Hour), true))
	require.False(t, show(c, time.Time{}, true))
}

func TestItLearnsWeekendsWhenItHasTheWeeks(t *testing.T) {
	c := New(grid)
	next, _ := trade(c, monday, 21, func(day time.Weekday) bool { return day != time.Sunday })
	restored := New(grid)
	require.NoError(t, restored.Restore(c.Save()))
	for day := range 7 {
		noon := next.AddDate(0, 0, day).Add(12 * time.Hour)
		require.Equal(t, noon.Weekday() == time.Sunday, show(restored, noon, true), noon.Weekday())
	}
}

func TestHabitsKeepTheirHourWhenTheClocksChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for _, month := range []time.Month{time.March, time.October} {
		c := New(grid)
		next, unusual := trade(c, time.Date(2025, month, 15, 0, 0, 0, 0, berlin), 21, daily)
		require.Zero(t, unusual)
		require.True(t, show(c, next.Add(7*time.Hour+15*time.Minute), true))
	}
}

func TestOneNightsVisitStaysUnusualButNewHoursDoNot(t *testing.T) {
	c := New(grid)
	next, _ := trade(c, monday, 14, daily)
	var unusual []bool
	for range 4 {
		unusual = append(unusual, show(c, next.Add(3*time.Hour), true))
		trade(c, next, 1, daily)
		next = next.AddDate(0, 0, 1)
	}
	require.Equal(t, []bool{true, true, false, false}, unusual)
}

func TestActivityByHourIsAShareOfTheBusiestHours(t *testing.T) {
	c := New(core.Grid{Cols: 8, Rows: 6})
	for hour, level := range map[int]float32{3: 0, 9: 0.5, 10: 0.25} {
		c.calendar.note(slotAt(time.Date(2026, time.March, 2, hour, 40, 0, 0, time.FixedZone("east", 7200))), activity{level})
	}
	byHour := c.ByHour()
	require.Equal(t, []float32{0, -1, 1, 0.5}, []float32{byHour[3], byHour[4], byHour[9], byHour[10]})
}
