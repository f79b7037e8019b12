package service

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

// said returns the title and the text of each notification after so many.
func (s *site) said(after int) (lines []string) {
	for _, push := range s.deliveries()[after:] {
		lines = append(lines, push.URL.Query().Get("title")+": "+push.body)
	}
	return lines
}

func TestPressesThroughNtfyAreObeyedOnceEvenAfterAStop(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.Notifiers = []notify.Notifier{{Type: notify.Ntfy, URL: "https://phone.invalid/shop", Token: "s3cret"}}
		s.rides()
		s.start()
		pass(ridePeriod - time.Second)
		push := s.deliveries()[0]
		require.NotRegexp(t, `127\.0\.0\.1|s3cret`, push.URL.RawQuery)
		s.stop()

		s.press(push, "This is normal")
		s.press(push, "Mute 1 h")
		mute := s.buttonsOf(push)[2]
		s.call("POST", mute.URL, strings.Replace(mute.Body, "mute", "animals", 1))
		pass(40 * time.Minute)
		s.reader.Fail("it is away")
		s.start()
		pass(5 * time.Second)
		status := s.status()
		require.Len(t, status.Normal, 1)
		require.False(t, status.MuteAnimals)
		require.WithinDuration(t, time.Now().Add(20*time.Minute), status.MutedUntil, 10*time.Second)
		require.Regexp(t, `^\[Done: gate: Things of about .* Done: gate: Muted until .* That button did not work: It has expired`,
			fmt.Sprint(s.said(1)))

		s.api("PATCH", "cameras/gate", `{"mute_seconds": 0}`)
		s.press(push, "Mute 1 h")
		s.kill()
		s.start()
		pass(time.Minute)
		require.Zero(t, s.status().MutedUntil)
		require.Equal(t, []string{"That button has been pressed before: Nothing more was changed."}, s.said(4))

		s.isPhoneAway.Store(true)
		s.stop()
		s.start()
		require.Contains(t, s.api("GET", "cameras", ""), "the buttons of notifier ntfy to phone.invalid are not heard")
	})
}

func TestEachNewDestinationGetsOneHello(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		phone := notify.Notifier{Type: notify.Ntfy, Name: "phone", URL: "https://phone.invalid/shop"}
		s.settings.Notifiers = []notify.Notifier{phone, {Type: notify.Webhook, URL: "https://siren.invalid"}}
		for range 2 {
			s.stop()
			s.start()
			pass(10 * time.Second)
		}
		phone.URL += "2"
		require.NoError(t, s.SetNotifiers([]notify.Notifier{phone}))
		pass(10 * time.Second)
		s.stop()
		require.Empty(t, s.deliveries())
		require.Len(t, s.hellos, 2)
		require.Equal(t, "Hello from gate", s.hellos[0].URL.Query().Get("title"))
		require.Equal(t, "/shop2", s.hellos[1].URL.Path)
	})
}

func TestAWalkTestAnnouncesEveryPasserAndLearnsNothing(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.Notifiers = []notify.Notifier{
			{Type: notify.Ntfy, URL: "https://phone.invalid/shop", Cooldown: time.Hour, Kinds: []string{"gone"}},
		}
		s.rides()
		s.reader.Scene.Deserted = true
		s.start()
		s.api("PATCH", "cameras/gate", `{"walk_test": true, "mute_seconds": 3600}`)
		pass(time.Second)
		before := s.status()
		pass(118 * time.Second)
		require.True(t, s.status().WalkTest)
		require.Equal(t, before.HistorySeconds, s.status().HistorySeconds)
		require.Len(t, s.sink.Of(alert.AnomalyStarted), 8)
		require.Len(t, s.deliveries(), 8)
		require.Equal(t, "Walk test: gate", s.deliveries()[7].URL.Query().Get("title"))

		pass(ridePeriod)
		require.False(t, s.status().Armed)
		require.Greater(t, s.status().HistorySeconds, before.HistorySeconds)
		require.Len(t, s.deliveries(), 8)
	})
}
