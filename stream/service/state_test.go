package service

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/pipeline"
)

func (s *site) files(pattern string) []string {
	return natstest.Must(filepath.Glob(filepath.Join(s.settings.State, pattern)))
}

func TestLearningOutlastsACrash(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.gate.Model, s.gate.Settings.Warmup = "", 2*time.Second
		s.start()
		pass(3 * time.Second)
		require.Equal(t, []string{"learning", "watching"}, s.sink.States("gate"))
		_, err := s.open()
		require.ErrorContains(t, err, "another oddcam is using this state folder")
		s.kill()
		s.start()
		require.Equal(t, []string{"watching"}, s.sink.States("gate"))
		s.stop()

		checkpoint := s.files("models/gate.model")[0]
		damaged := natstest.Must(os.ReadFile(checkpoint))[:1000]
		require.NoError(t, os.WriteFile(checkpoint, damaged, 0o600))
		s.start()
		require.Equal(t, []string{"learning"}, s.sink.States("gate"))
		require.Contains(t, s.log.String(), "checkpoint set aside")
		require.Equal(t, damaged, natstest.Must(os.ReadFile(s.files("models/gate.model.set-aside-*")[0])))
	})
}

func TestANewModelTakesOverAndAMissingOneIsNotNeeded(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.start()
		pass(10 * time.Second)
		require.GreaterOrEqual(t, s.status().HistorySeconds, int64(30))
		require.NoError(t, os.Rename(writeStarter(t, time.Hour), s.gate.Model))
		pass(modelsPeriod)
		require.Equal(t, []string{"watching", "watching"}, s.sink.States("gate"))
		require.Less(t, s.status().HistorySeconds, int64(25))
		s.stop()
		former := s.files("models/gate.model.replaced-*")
		require.Len(t, former, 1)
		require.Greater(t, natstest.Must(pipeline.LoadModel(former[0])).Footage(), 30*time.Second)

		for range 2 {
			s.start()
			require.Equal(t, []string{"watching"}, s.sink.States("gate"))
			s.stop()
			require.Equal(t, former, s.files("models/gate.model.*"))
			require.NoError(t, os.RemoveAll(s.gate.Model))
		}
		require.NoError(t, s.settings.Check(t.Context(), "gate", s.gate))
	})
}

func TestWhatIsKeptOutlastsExpiryAndAMove(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.gate.TimeZone = "Asia/Tokyo"
		s.reader = cameratest.NewReader(2 * time.Second)
		s.start()
		pass(4 * time.Second)
		id := s.latest(alert.AnomalyStarted).EventID
		s.api("PUT", "events/"+id+"/keep", "") // while it is open
		pass(ridePeriod + shelfPeriod)
		s.api("PUT", "events/"+id+"/seen", "")
		s.api("PUT", "cameras/gate/always/"+id, "")
		s.expire()

		var backup bytes.Buffer
		require.NoError(t, Backup(&backup, s.settings.State))
		path := filepath.Join(t.TempDir(), "backup.zip")
		require.NoError(t, os.WriteFile(path, backup.Bytes(), 0o600))
		require.ErrorContains(t, Restore(path, s.settings.State), "is not empty")
		s.stop()
		s.settings.State = filepath.Join(t.TempDir(), "state")
		require.NoError(t, Restore(path, s.settings.State))
		s.start()

		event := s.events("kept=true")[0]
		require.True(t, event.Seen)
		require.Equal(t, id, s.status().Always[0].EventID)
		data := s.api("GET", "events/"+id+"/export", "")
		exported := natstest.Must(zip.NewReader(strings.NewReader(data), int64(len(data))))
		require.Equal(t, "clip", string(natstest.Must(fs.ReadFile(exported, "clip.mp4"))))
		require.Contains(t, string(natstest.Must(fs.ReadFile(exported, "README.txt"))),
			event.Start().Format("15:04:05")+" JST (UTC+09:00)")
	})
}

func TestAFullDiskStopsNeitherDetectionNorLiveAlerts(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.reader = cameratest.NewReader(2 * time.Second)
		s.start()
		heard := natstest.Must(s.broker.Conns()[0].SubscribeSync("oddcam.gate.anomaly.*"))
		free := natstest.FillDisk(t)
		pass(time.Minute)
		var subjects []string
		for m, err := heard.NextMsg(time.Second); err == nil; m, err = heard.NextMsg(time.Second) {
			subjects = append(subjects, strings.TrimPrefix(m.Subject, "oddcam.gate.anomaly."))
		}
		require.Regexp(t, "^started( updated)+ ended$", strings.Join(subjects, " "))

		free()
		pass(time.Minute)
		require.Contains(t, s.log.String(), "alerts are stored again")
		require.Equal(t, 1, strings.Count(s.log.String(), "alerts cannot be stored"))
		stream := natstest.Must(s.broker.JetStream().Stream(t.Context(), "ODDCAM"))
		require.EqualValues(t, 1+len(subjects), stream.CachedInfo().State.Msgs, "those, after one status")
	})
}
