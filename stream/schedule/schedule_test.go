package schedule

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
)

func parsed(t *testing.T, text string) Window {
	w, err := Parse(text)
	require.NoError(t, err)
	return w
}

func TestAWindowMayBeWrittenInManyWays(t *testing.T) {
	want := parsed(t, "Fri-Mon 18:00-08:00")
	for _, text := range []string{
		" friday – MONDAY 18.00 - 8:00", "Fri, Sat, Sun, Mon 18:00 to 08:00", "mon;fri-sun 18:00-08:00",
	} {
		got := parsed(t, text)
		got.text = want.text
		require.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "Mo-Fr", "18:00", "25:00-26:00", "Mon 10:61-11:00", "6pm-8am", "Mon-"} {
		_, err := Parse(text)
		require.ErrorContains(t, err, "is not a window", text)
	}
}

func TestWindowsCrossMidnightAndKeepTheirHoursWhenTheClocksChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	closed := Windows{parsed(t, "Sat 22:00-06:00"), parsed(t, "Mon 02:30-04:00")}
	for saturday, hours := range map[time.Time]float64{
		time.Date(2026, 3, 21, 12, 0, 0, 0, berlin): 8, time.Date(2026, 3, 28, 12, 0, 0, 0, berlin): 7,
		time.Date(2026, 10, 24, 12, 0, 0, 0, berlin): 9,
	} {
		start := closed.NextChange(saturday)
		end := closed.NextChange(start)
		require.Equal(t, "Sat 22:00 Sun 06:00", start.Format("Mon 15:04 ")+end.Format("Mon 15:04"))
		require.Equal(t, hours, end.Sub(start).Hours())
		require.Equal(t, "Mon 02:30", closed.NextChange(end).Format("Mon 15:04"))
	}
	require.Zero(t, Windows{parsed(t, "Mon-Sun")}.NextChange(time.Now()))
}

func TestOutsideIsEveryOtherMinute(t *testing.T) {
	open := Windows{parsed(t, "Mon-Fri 08:00-19:00"), parsed(t, "Sat 22:00-01:30")}
	closed := open.Outside()
	for at := time.Date(2027, 3, 22, 0, 0, 0, 0, time.UTC); at.Day() < 30; at = at.Add(time.Minute) {
		require.NotEqual(t, open.Contains(at), closed.Contains(at), at)
	}
	require.Equal(t, []Span{{0, 8 * 60}, {19 * 60, 24 * 60}}, closed.Week()[0])
	require.Equal(t, []Span{{90, 24 * 60}}, closed.Week()[6])
	require.Empty(t, Windows{parsed(t, "Mon-Sun")}.Outside())
}
