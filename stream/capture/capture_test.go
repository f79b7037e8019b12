package capture

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/archive"
)

func TestAFolderIsNoDeviceAndAFileNoPipeline(t *testing.T) {
	require.False(t, SourceOf(archive.Clip{Path: "01"}).IsLive())
	require.False(t, SourceOf(archive.Clip{Path: "look ! there.mp4"}).IsLive())
}

func TestSourcesKeepTheirSecrets(t *testing.T) {
	for typed, want := range map[string]string{
		"rtsp://u:s3cret@cam:554/a":               "rtsp://u:s3cret@cam:554/a",
		"rtsp://u:s3cret%40@cam/a":                "rtsp://u:s3cret%40@cam/a",
		"rtsp://u:s3cret@/#?%+@cam/a":             "rtsp://u:s3cret%40%2F%23%3F%25+@cam/a",
		"rtsp://u:12/s3cret@cam/a":                "rtsp://u:12%2Fs3cret@cam/a",
		"http://cam/v?user=u&pwd=s3cret&x=1":      "http://cam/v?user=u&pwd=s3cret&x=1",
		"http://cam:80/v?pwd=ab@s3cret":           "http://cam:80/v?pwd=ab@s3cret",
		"http://cam/v?loginpas=s3cret&p=a&s3cret": "http://cam/v?loginpas=s3cret&p=a&s3cret",
		" rtsp://u:s3cret@cam/s3cret\n":           "rtsp://u:s3cret@cam/s3cret", //nolint:gocritic // a URL as it is pasted
		"http://s3cret@cam/v":                     "http://s3cret@cam/v",
	} {
		source := NewSource(typed)
		require.Equal(t, want, source.location)
		shown := fmt.Sprintf("%v %#v %s", source, source, source.Redact("cannot open "+source.location))
		require.NotContains(t, shown, "s3cret")
		require.Contains(t, shown, "://cam")
	}
}

func TestAMistypedSourceIsNotEchoed(t *testing.T) {
	for _, typed := range []string{
		"u:s3cret@cam/a", "rtsp:/u:s3cret@cam/a", "rtsp//u:s3cret@cam", "cam/a?pwd=s3cret",
		"rtsp://u:s3cret/a", "/etc/u:s3cret@cam",
	} {
		_, err := NewSource(typed).Clips()
		require.ErrorContains(t, err, mistyped)
		require.NotContains(t, err.Error(), "s3cret")
	}
	require.Equal(t, "a cat sat", NewSource("rtsp://u:a@cam").Redact("a cat sat"), "a short password spoils no other word")
}

// timeline returns a clock's time after a number of frames that arrive at one
// rate and are stamped with another.
func timeline(c clock, frames int, arrive, stamp time.Duration) (now time.Duration) {
	for i := range time.Duration(frames + 1) {
		now = c.tick(i*stamp, true, time.Unix(1, 0).Add(i*arrive))
	}
	return now
}

func TestClockSurvivesFalseRates(t *testing.T) {
	const ms = time.Millisecond
	require.Equal(t, 20*time.Second, timeline(newClock(0, 25, false), 100, 0, 200*ms), "stamps outrank the claimed rate")
	require.Equal(t, 10*time.Second, timeline(newClock(0, 10, false), 100, 0, 0), "no stamps")
	require.Equal(t, 4*time.Second, timeline(newClock(0, 180000, false), 100, 0, time.Microsecond), "an absurd rate")
	require.Equal(t, 50*time.Second, timeline(newClock(2, 25, false), 100, 0, 40*ms), "the user's rate")
	require.InDelta(t, 200, timeline(newClock(0, 25, true), 1000, 200*ms, 40*ms).Seconds(), 3, "a camera that lies")
}

func TestPacerKeepsTenFramesASecond(t *testing.T) {
	for fps, want := range map[float64]int{4: 40, 10: 100, 12: 100, 15: 100, 25: 100, 29.97: 100, 240: 100} {
		var p pacer
		var due int
		for frame := range time.Duration(10 * fps) {
			if p.due(frame * period(fps)) {
				due++
			}
		}
		require.InDelta(t, want, due, 1, "%g frames a second", fps)
	}
}

func TestFramesWithNoStampKeepTheTrueTimes(t *testing.T) {
	const step = 33 * time.Millisecond
	c := newClock(0, 25, false)
	for frame := range time.Duration(500) {
		stamp := 47*time.Minute + frame*step
		if frame%7 != 0 {
			stamp = 0
		}
		require.InDelta(t, frame*step, c.tick(stamp, stamp > 0, time.Now()), float64(2*step))
	}
}

func TestARepeatedStampGainsNoTime(t *testing.T) {
	const step = 40 * time.Millisecond
	c := newClock(0, 25, false)
	for frame := range time.Duration(500) {
		stamp := frame * step
		if frame%50 == 49 {
			stamp -= step
		}
		require.Equal(t, frame*step, c.tick(stamp, true, time.Now()))
	}
}
