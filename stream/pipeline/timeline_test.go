package pipeline

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// playHour returns whether a clip of an hour follows on, and when its first frame was seen.
func playHour(line *timeline, name string) (follows bool, start string) {
	follows = line.begin(archive.Clip{Name: name})
	at := line.place(&capture.Frame{Number: 1, Period: time.Second})
	line.place(&capture.Frame{Number: 3600, Time: time.Hour - time.Second, Period: time.Second})
	return follows, at.UTC().Format("15:04:05")
}

func TestNamedClipsFollowOnThroughAChangeOfTheClocks(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	line := newTimeline(time.Time{}, berlin)
	for _, c := range []struct {
		name    string
		follows bool
		start   string
	}{
		{"20251026_010000", false, "23:00:00"},
		{"20251026_020000", true, "00:00:00"},
		{"20251026_020005", true, "01:00:05"}, // the same hour again, with five seconds lost
		{"no time", true, "02:00:05"},
		{"20251026_060000", false, "05:00:00"},
	} {
		follows, start := playHour(line, c.name)
		require.Equal(t, c.follows, follows, c.name)
		require.Equal(t, c.start, start, c.name)
	}
}

func TestAGivenStartOverridesTheNames(t *testing.T) {
	line := newTimeline(time.Date(2020, time.May, 1, 7, 0, 0, 0, time.UTC), time.UTC)
	playHour(line, "20251026_010000")
	follows, start := playHour(line, "20251026_060000")
	require.True(t, follows)
	require.Equal(t, "08:00:00", start)
}

func TestFoldersOfStillsFollowOnOverAnyGap(t *testing.T) {
	start := time.Date(2020, time.May, 1, 7, 0, 0, 0, time.UTC)
	line := newTimeline(time.Time{}, time.UTC)
	line.beginStills(start)
	for _, after := range []time.Duration{time.Minute, 72 * time.Hour} {
		line.place(&capture.Frame{Number: 1, Period: time.Hour})
		require.True(t, line.beginStills(start.Add(after)))
		first := capture.Frame{Number: 1, Period: time.Hour}
		require.Equal(t, start.Add(after), line.place(&first))
		require.Equal(t, after, first.Time)
	}
	require.False(t, line.beginStills(start), "stills from before the last")
}
