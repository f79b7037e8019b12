package archive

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
		"Screen Recording 2020-11-18 at 14.05.00", "20201118T130500Z", "door-1605704700", "1605704700123",
		"2020-11-18 02.05.00 PM", "door_20201118_150500+0200", "2020-11-18T08:05:00-05:00", "20201118_140500-0100",
		"99999999_20201118_140500_20201118_150500",
	} {
		require.WithinDuration(t, want, Clip{Name: name}.StartTime(east), 0, name)
	}
	for _, name := range []string{"Test001", "20201118", "20201318_140500", "room_20201118_250000"} {
		require.Zero(t, Clip{Name: name}.StartTime(east), name)
	}
}

func TestFoldersMayHoldAPartOfAClipsStart(t *testing.T) {
	for _, path := range []string{
		"rec/2020-11-18/13/door/05.00.mp4", "cam2/2020/11/18/14/05.mp4", "2020-11/18/14/1st floor-2/05.00.mp4",
		"2020-11-18/cam1/14-05-00.mkv", "20201118/14/ch01_140500.mp4",
		"2020-11-18/001/dav/14/14.05.00-14.10.00[R].dav", "backup_20190101_0000/20201118/140500.mp4",
	} {
		require.WithinDuration(t, time.Date(2020, time.November, 18, 14, 5, 0, 0, east),
			videoClip(path).StartTime(east), 0, path)
	}
	for _, path := range []string{"20201118_140500/door.mp4", "2020-11-18/Test001.mp4", "20201118_140500/01.mp4"} {
		require.Zero(t, videoClip(path).StartTime(east), path)
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2020, time.November, 18, 14, 5, 0, 0, east)
	for _, text := range []string{
		"2020-11-18T14:05:00", " 2020-11-18 14:05 ", "2020-11-18t13:05:00z", "2020-11-18T15:05:00+02:00", "20201118_140500",
	} {
		got, err := ParseTime(text, east)
		require.NoError(t, err)
		require.WithinDuration(t, want, got, 0, text)
	}
	_, err := ParseTime("11/12/2020 14:05", east)
	require.ErrorContains(t, err, "such as 2020-11-18T14:00:00")
}
