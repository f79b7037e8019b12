package detect

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

// showImages plays two seconds of pictures from a stream time on, and then breaks the stream.
func (s *showing) showImages(from time.Duration) {
	square := scene.New(1)
	for at := from; at < from+2*time.Second; at += Interval {
		_, err := s.ProcessImage(square.Draw(nil, at), at)
		require.NoError(s.t, err)
	}
	s.Break()
}

func (s *showing) watchedHours() (hours []int) {
	for hour, activity := range s.Habits().Hours {
		if activity >= 0 {
			hours = append(hours, hour)
		}
	}
	return hours
}

func TestLivePicturesTeachTheHoursWithNoSetting(t *testing.T) {
	s := warm(t, DefaultSettings())
	synctest.Test(t, func(t *testing.T) {
		first := time.Now().Hour()
		s.showImages(5 * time.Hour)
		require.Equal(t, []int{first}, s.watchedHours(), "the first picture is now, whatever its stream time")

		time.Sleep(3 * time.Hour)
		s.showImages(0)
		require.ElementsMatch(t, []int{first, time.Now().Hour()}, s.watchedHours(), "so is the first after a break")
	})
}

func TestARecordingKeepsItsOwnClock(t *testing.T) {
	s := warm(t, DefaultSettings())
	s.SetClock(time.Time{})
	s.showImages(0)
	s.showImages(0)
	require.Empty(t, s.watchedHours())

	s.SetClock(time.Date(2024, time.May, 1, 14, 0, 0, 0, time.FixedZone("Tokyo", 9*60*60)))
	s.showImages(0)
	s.showImages(2 * time.Hour)
	require.Equal(t, []int{14, 16}, s.watchedHours())
}
