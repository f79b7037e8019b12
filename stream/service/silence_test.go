package service

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/notify"
)

func (s *site) titles() (titles []string) {
	for _, push := range s.deliveries() {
		if push.URL.Host == "phone.invalid" {
			titles = append(titles, push.URL.Query().Get("title"))
		}
	}
	return titles
}

func (s *site) beats() int { return len(s.deliveries()) - len(s.titles()) }

func (s *site) withPhoneAndHeartbeat() {
	s.settings.Notifiers = []notify.Notifier{{Type: notify.Ntfy, URL: "https://phone.invalid/shop", Trouble: true}}
	s.settings.Heartbeat = "https://beat.invalid"
}

func TestANotifierWhosePlaceIsDamagedGoesOn(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.withPhoneAndHeartbeat()
		for sent := range 2 {
			s.rides()
			s.start()
			pass(ridePeriod - time.Second)
			require.Len(t, s.titles(), sent+1)
			require.Equal(t, http.StatusOK, s.call("GET", "/readyz", "").code)
			s.stop()
			files := natstest.Must(filepath.Glob(s.settings.State + "/outbox/jetstream/*/streams/*/obs/notify-*/o.dat"))
			require.Len(t, files, 1)
			require.NoError(t, os.WriteFile(files[0], make([]byte, 32), 0o600))
		}
	})
}

func TestTheHeartbeatRestsOnEachNotifierBeingUpToDate(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.withPhoneAndHeartbeat()
		s.reader.Period.Store(int64(time.Second))
		s.start()
		js, name := s.broker.JetStream(), "notify-"+s.settings.Notifiers[0].Key()
		natstest.Must(js.PauseConsumer(t.Context(), "ODDCAM", name, time.Now().Add(5*time.Minute)))
		natstest.Must(js.Publish(t.Context(), "oddcam.gate.status", nil))
		pass(90 * time.Second)
		beats := s.beats()
		pass(3 * time.Minute)
		require.Equal(t, beats, s.beats())
		require.Contains(t, s.call("GET", "/readyz", "").body,
			`"error":"notifier ntfy to phone.invalid is not reading alerts`)
		pass(time.Minute)
		require.Greater(t, s.beats(), beats)
	})
}

func TestACameraThatKeepsDroppingIsToldOfAndOnlyWhatWasJudgedCounts(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.withPhoneAndHeartbeat()
		s.reader.Period.Store(int64(time.Second / 2))
		s.start()
		for range 15 {
			pass(8 * time.Second)
			s.reader.Fail("connection reset")
			pass(4 * time.Second)
			s.reader.Fail("")
		}
		require.Equal(t, []string{"gate is unsteady"}, s.titles())
		require.True(t, s.status().Unsteady)
		judged := s.supervisor.Camera("gate").Monitor().Read().Frames

		s.stop()
		pass(30 * time.Second)
		s.start()
		pass(5 * time.Second)
		judged += s.supervisor.Camera("gate").Monitor().Read().Frames
		cards := decoded[struct{ Cameras []inbox.Scorecard }](t, s.api("GET", "scorecard", "")).Cameras
		require.InDelta(t, float64(judged)/2, 3600*cards[0].HoursWatched, 8)
	})
}

func TestAnEventThatIsOpenAtAStopKeepsItsSlowClip(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.encoder.Delay = 10 * time.Second
		s.rides()
		s.start()
		pass(4 * time.Second)
		require.Empty(t, s.sink.Of(alert.AnomalyEnded))
		s.stop()
		require.NotEmpty(t, s.latest(alert.AnomalyEnded).Evidence.Clip)
	})
}
