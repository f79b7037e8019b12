package capture

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var east = time.FixedZone("east", 3600)

func TestAClipsNameGivesItsStart(t *testing.T) {
	want := time.Date(2020, time.November, 18, 14, 5, 0, 0, east)
	for _, name := range []string{
		"room_20201118_140500", "20201118140500", "cam2-2020-11-18T14-05-00", "2020-11-18 14.05.00", "ch01_2020.11.18_14h05",
		"Screen Recording 2020-11-18 at 14.05.00", "20201118T130500Z", "99999999_20201118_140500_20201118_150500",
	} {
		require.WithinDuration(t, want, Clip{Name: name}.StartTime(east), 0, name)
	}
	for _, name := range []string{"Test001", "20201118", "20201318_140500", "room_20201118_250000"} {
		require.Zero(t, Clip{Name: name}.StartTime(east), name)
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2020, time.November, 18, 14, 5, 0, 0, east)
	for _, text := range []string{"2020-11-18T14:05:00", " 2020-11-18 14:05 ", "2020-11-18t13:05:00z", "2020-11-18T15:05:00+02:00", "20201118_140500"} {
		got, err := ParseTime(text, east)
		require.NoError(t, err)
		require.WithinDuration(t, want, got, 0, text)
	}
	_, err := ParseTime("11/12/2020 14:05", east)
	require.ErrorContains(t, err, "such as 2020-11-18T14:00:00")
}
