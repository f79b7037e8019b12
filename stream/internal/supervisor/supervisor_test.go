package supervisor

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/record"
)

// A bench is a supervisor with one camera, "gate", on a fake clock.
type bench struct {
	Supervisor
	reader *cameratest.Reader
	sink   cameratest.Sink
	log    *natstest.Log
	files  memoryStore
	setup  camera.Setup
}

func onBench(t *testing.T, test func(t *testing.T, b *bench)) {
	t.Parallel()
	model := cameratest.Model()
	synctest.Test(t, func(t *testing.T) {
		b := &bench{reader: cameratest.NewReader(), log: natstest.NewLog(), files: memoryStore{files: map[string][]byte{}}}
		b.setup = camera.Setup{Source: cameratest.Source, Setup: analyse.Setup{Settings: detect.DefaultSettings()}}
		b.setup.Starter.Model = model
		defer b.Close()
		test(t, b)
	})
}

func (b *bench) job(id string) Job {
	return Job{Options: camera.Options{
		ID: id, Store: &b.files, Sink: b.sink.Take, Evidence: record.FullEvidence, Encoder: cameratest.Encoder{},
		Reporter:  b.log.Reporter,
		Load:      func(context.Context) (camera.Setup, error) { return b.setup, nil },
		NewReader: func() capture.FrameReader { return b.reader },
	}}
}

func (b *bench) start() *Task { return b.Start(context.Background(), b.job("gate")) }

func (b *bench) status() camera.Status { return b.Camera("gate").Status() }

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

type memoryStore struct {
	mu    sync.Mutex
	files map[string][]byte
	// failure, if not nil, is the result of every read and write.
	failure error
}

func (s *memoryStore) Read(_ context.Context, name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, ok := s.files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return data, s.failure
}

func (s *memoryStore) Write(_ context.Context, name string, data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil {
		s.files[name] = data
	}
	return s.failure
}

func (s *memoryStore) Rename(_ context.Context, name, to string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[name] == nil {
		return fs.ErrNotExist
	}
	s.files[to] = s.files[name]
	delete(s.files, name)
	return nil
}

func (s *memoryStore) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

func modelFile() []byte {
	var file bytes.Buffer
	natstest.Must(cameratest.Model().WriteTo(&file))
	return file.Bytes()
}

func TestAnEventGoesFromFramesToMessagesWithEvidence(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.reader = cameratest.NewReader(time.Second)
		task := b.start()
		pass(4 * time.Second)
		require.True(t, b.status().Alerting)
		task.Stop()
		started, ended := b.sink.Of(alert.AnomalyStarted), b.sink.Of(alert.AnomalyEnded)
		require.Len(t, started, 1)
		require.Equal(t, "snapshot", string(started[0].Attached.Snapshot))
		require.Equal(t, started[0].Anomaly.EventID, ended[0].Anomaly.EventID)
		require.Equal(t, "clip", string(ended[0].Attached.Clip))
		require.Contains(t, b.files.files, "models/gate.model")
	})
}

func TestWhoeverIsToldOfAChangeFindsItInTheStatus(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		var told, found []string
		job := b.job("gate")
		job.IsFinal = func(err error) bool { return strings.Contains(err.Error(), "gone") }
		job.Sink = func(m alert.Message) error {
			if m.Type == alert.CameraStatus {
				status := b.status()
				told = append(told, m.Status.State)
				found = append(found, fmt.Sprintf("%s, flowing: %t", status.State, status.Flowing))
			}
			return nil
		}
		task := b.Start(context.Background(), job)
		for _, failure := range []string{"", "refused", "", "gone"} {
			b.reader.Fail(failure)
			pass(10 * time.Second)
		}
		require.ErrorContains(t, task.Wait(), "gone")
		require.Equal(t, []string{"watching", "offline", "watching", "offline"}, told)
		require.Equal(t, slices.Repeat([]string{"watching, flowing: true", "offline, flowing: false"}, 2), found)
	})
}

func TestAnOutageIsAStatusWithItsPresentCause(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.start()
		pass(time.Second)
		b.reader.Fail("refused")
		pass(6500 * time.Millisecond)
		require.Equal(t, []string{"watching"}, b.sink.States("gate"), "a blip passes in silence")
		pass(time.Second)
		require.Equal(t, []string{"watching", "offline: refused"}, b.sink.States("gate"))

		b.reader.Fail("cannot open rtsp://admin:s3cret@camera.invalid/stream")
		pass(4 * time.Second)
		require.Regexp(t, "^cannot open rtsp://camera.invalid", b.status().Detail)
		pass(time.Minute)
		b.reader.Fail("")
		pass(3200 * time.Millisecond)
		states := b.sink.States("gate")
		require.Len(t, states, 4)
		require.Contains(t, states[2], "offline: cannot open")
		require.Equal(t, "watching", states[3])
		require.NotContains(t, b.log.String(), "s3cret")
	})
}

func TestAStalledCameraIsDialledAgainEvenWhilePaused(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.start()
		pass(time.Second)
		require.NoError(t, b.Camera("gate").Controller().Change(t.Context(),
			controls.Change{Values: controls.Values{Paused: new(true)}}))
		b.reader.Stalled.Store(true)
		pass(8 * time.Second)
		require.EqualValues(t, 2, b.reader.Connections.Load())
		require.Equal(t, "paused", b.status().State)
		require.False(t, b.status().Flowing)
		require.Contains(t, b.status().Detail, "no frames are coming")

		require.NoError(t, b.Camera("gate").Controller().Change(t.Context(),
			controls.Change{Values: controls.Values{Paused: new(false)}}))
		pass(time.Second)
		b.reader.Stalled.Store(false)
		pass(time.Second)
		require.Len(t, b.sink.States("gate"), 4)
		require.True(t, b.status().Flowing)
	})
}

func TestAWrongLoginIsStatedAtOnceAndNotTriedAgainForMinutes(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.reader.Failure.Store(&capture.ErrWrongLogin)
		b.start()
		pass(time.Second)
		require.Equal(t, []string{"offline: wrong login"}, b.sink.States("gate"))
		pass(12 * time.Minute)
		require.EqualValues(t, 3, b.reader.Connections.Load())
	})
}

func TestASourceOfAnotherShapeIsAStatusAndIsTriedAgain(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.reader.Wide.Store(true)
		b.start()
		pass(time.Minute)
		require.Len(t, b.sink.States("gate"), 1)
		require.Regexp(t, "^offline: .*the model is of another scene", b.sink.States("gate")[0])
		b.reader.Wide.Store(false)
		for waited := 0; b.status().State != "watching"; waited++ {
			require.Less(t, waited, 25)
			pass(time.Second)
		}
	})
}

func TestAFileThatMayBeUsableLaterStaysInPlace(t *testing.T) {
	newer := modelFile()
	content := newer[:len(newer)-sha256.Size]
	content[len("oddcam model\n")+1] = 99
	sum := sha256.Sum256(content)
	copy(newer[len(content):], sum[:])

	for cause, files := range map[string]*memoryStore{
		"from a newer oddcam": {files: map[string][]byte{"models/gate.model": newer}},
		"format 2":            {files: map[string][]byte{"controls/gate.json": []byte(`{"version": 2, "zones": 7}`)}},
		"input/output error": {files: map[string][]byte{"models/gate.model": modelFile()},
			failure: errors.New("input/output error")},
	} {
		t.Run(cause, func(t *testing.T) {
			onBench(t, func(t *testing.T, b *bench) {
				b.files.files, b.files.failure = maps.Clone(files.files), files.failure
				task := b.start()
				pass(10 * time.Minute)
				require.Regexp(t, "^offline: .*left in place.*"+cause, b.sink.States("gate")[0])
				task.Stop()
				require.Equal(t, files.files, b.files.files)

				b.start()
				pass(time.Second)
				b.files.change(func() { b.files.files, b.files.failure = map[string][]byte{}, nil })
				pass(3 * time.Second)
				require.Equal(t, "watching", b.status().State)
			})
		})
	}
}

func TestADamagedFileIsSetAsideAndReported(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.files.files = map[string][]byte{"models/gate.model": modelFile()[:1000], "controls/gate.json": {}}
		b.start()
		pass(time.Second)
		require.Equal(t, []string{"watching"}, b.sink.States("gate"))
		require.Regexp(t, "(?s)checkpoint set aside.*checksum.*controls set aside", b.log.Faults())
		b.files.change(func() {
			require.Contains(t, b.files.files, "controls/gate.json.set-aside-20000101T000000Z")
			require.Len(t, b.files.files["models/gate.model.set-aside-20000101T000000Z"], 1000)
		})
	})
}

func TestASlowDetectorDropsFramesAndNeverBlocksAStatus(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.reader = cameratest.NewReader(2 * time.Second)
		job, stuck := b.job("gate"), make(chan struct{})
		job.Sink = func(m alert.Message) error {
			if m.Blocks != nil {
				<-stuck
			}
			return nil
		}
		b.Start(t.Context(), job)
		pass(6050 * time.Millisecond)
		require.Equal(t, "watching", b.status().State)
		close(stuck)
		pass(time.Second)
		reading := b.Camera("gate").Monitor().Read()
		require.EqualValues(t, 70, reading.Frames+reading.Dropped)
		require.Greater(t, reading.Dropped, int64(20))
		require.Zero(t, reading.Lag)
		require.Contains(t, b.log.String(), "overloaded: dropping frames")
	})
}

func TestAnUpdateRestartsOnlyWhatChangedAndOutlastsAFailure(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		define := func(id string, definition int) Job {
			job := b.job(id)
			job.Definition = definition
			return job
		}
		ctx, stop := context.WithCancel(t.Context())
		updates, done := make(chan []Job), make(chan error)
		go func() {
			done <- b.Run(ctx, []Job{define("kept", 1), define("changed", 1), define("removed", 1)}, updates)
		}()
		pass(time.Second)
		updates <- []Job{define("kept", 1), define("changed", 2), define("added", 1)}
		pass(time.Second)
		for id, starts := range map[string]int{"kept": 1, "changed": 2, "removed": 1, "added": 1} {
			require.Equal(t, slices.Repeat([]string{"watching"}, starts), b.sink.States(id), id)
		}
		require.Nil(t, b.Camera("removed"))

		broken := define("kept", 2)
		broken.Load = func(context.Context) (camera.Setup, error) { return camera.Setup{}, errors.New("no model") }
		updates <- []Job{broken}
		pass(time.Hour)
		require.Equal(t, []string{"watching", "offline: no model"}, b.sink.States("kept"))
		stop()
		require.NoError(t, <-done)
	})
}

func TestAFinalFailureIsAStatusAndAnError(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.reader.Fail("truncated")
		job := b.job("gate")
		job.IsFinal = func(error) bool { return true }
		require.EqualError(t, b.Run(t.Context(), []Job{job}, nil), "truncated")
		require.Equal(t, []string{"offline: truncated"}, b.sink.States("gate"))
	})
}

func TestANewStarterThatDoesNotFitCostsNothing(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		restartWith := func(sum string) {
			b.Close()
			b.setup.Starter.Sum = sum
			b.start()
			pass(5 * time.Second)
		}
		restartWith("first")
		b.reader.Wide.Store(true)
		restartWith("of another camera")
		require.Contains(t, b.status().Detail, "another scene")
		b.reader.Wide.Store(false)
		restartWith("first")
		require.Equal(t, "watching", b.status().State)
		b.files.change(func() {
			require.ElementsMatch(t, []string{"models/gate.model", "models/gate.origin.json"},
				slices.Collect(maps.Keys(b.files.files)))
		})
	})
}

func TestAReloadTriesAMendedLoginAtOnce(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.reader.Failure.Store(&capture.ErrWrongLogin)
		updates := make(chan []Job)
		go func() { _ = b.Run(t.Context(), []Job{b.job("gate")}, updates) }()
		pass(10 * time.Second)
		b.reader.Fail("")
		updates <- []Job{b.job("gate")}
		pass(3 * time.Second)
		require.Equal(t, "watching", b.status().State)
		require.EqualValues(t, 2, b.reader.Connections.Load())
	})
}
