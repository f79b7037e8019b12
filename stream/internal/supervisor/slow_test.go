package supervisor

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/controls"
)

// outages returns the causes of the camera's offline statuses.
func (b *bench) outages() []string {
	return slices.DeleteFunc(b.sink.States("gate"), func(s string) bool { return !strings.HasPrefix(s, alert.Offline) })
}

func (b *bench) frames() int { return int(b.Camera("gate").Monitor().Read().Frames) }

func (b *bench) change(t *testing.T, values controls.Values) {
	require.NoError(t, b.Camera("gate").Controller().Change(t.Context(), controls.Change{Values: values}))
}

func TestASlowCameraIsOfflineOnlyByItsOwnPace(t *testing.T) {
	for _, period := range []time.Duration{3 * time.Second, 25 * time.Second, 30 * time.Minute} {
		t.Run(period.String(), func(t *testing.T) {
			onBench(t, func(t *testing.T, b *bench) {
				b.reader.Period.Store(int64(period))
				b.start()
				pass(6*period + time.Second)
				status := b.status()
				require.True(t, status.IsJudged(), status.State)
				require.True(t, status.Slow)
				require.Equal(t, period.Seconds(), status.PeriodSeconds)
				require.EqualValues(t, 1, b.reader.Connections.Load())

				b.reader.Stalled.Store(true)
				pass(2 * period)
				require.Empty(t, b.outages())
				pass(period)
				require.NotEmpty(t, b.outages())
				b.reader.Stalled.Store(false)
				pass(time.Second)
				require.True(t, b.status().IsJudged(), "its first picture brings it back")
			})
		})
	}
}

func TestASlowCamerasStatusDoesNotWaitForAPicture(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.reader.Period.Store(int64(30 * time.Minute))
		b.start()
		pass(8 * time.Second)
		require.True(t, b.sink.Of(alert.CameraStatus)[1].Status.Slow)
		b.change(t, controls.Values{Armed: new(true)})
		require.Contains(t, b.status().ArmingText, "may pass between two pictures")
		require.NotContains(t, b.status().Cues, "motion")

		b.change(t, controls.Values{Paused: new(true)})
		pass(time.Second)
		b.change(t, controls.Values{Paused: new(false)})
		pass(time.Second)
		require.True(t, b.status().IsJudged())

		b.reader.Fail("refused")
		pass(8 * time.Second)
		require.Equal(t, []string{"offline: refused"}, b.outages(), "no pace excuses it yet")
	})
}

func TestACameraThatSlowsDownIsSoonLeftInPeace(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.start()
		pass(2 * time.Second)
		b.reader.Period.Store(int64(time.Minute))
		pass(5 * time.Minute)
		connections, outages := b.reader.Connections.Load(), b.outages()
		pass(10 * time.Minute)
		require.Equal(t, connections, b.reader.Connections.Load())
		require.Equal(t, outages, b.outages())
		require.True(t, b.status().Slow)

		b.reader.Period.Store(0)
		pass(31 * time.Second)
		require.False(t, b.status().Slow)
		b.reader.Stalled.Store(true)
		pass(7500 * time.Millisecond)
		require.Equal(t, alert.Offline, b.status().State)
	})
}

func TestASlowCameraSavesItsModelOnlyWhenItHasSeenMore(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		takeModel := func() (saved bool) {
			b.files.change(func() {
				_, saved = b.files.files["models/gate.model"]
				delete(b.files.files, "models/gate.model")
			})
			return saved
		}
		b.reader.Period.Store(int64(20 * time.Minute))
		b.start()
		for range 2 {
			pass(5 * time.Minute)
			require.True(t, takeModel())
			pass(14 * time.Minute)
			require.False(t, takeModel())
			pass(time.Minute)
		}
	})
}

// A webcam is a URL that gives one picture a request, as the decoder reads it.
type webcam struct {
	// upload numbers the present picture.
	upload atomic.Uint64
	// down fails every request, and hung leaves them unanswered.
	down, hung atomic.Bool
}

func (w *webcam) Frames(ctx context.Context, s capture.Source, o capture.Options) iter.Seq2[*capture.Frame, error] {
	return func(yield func(*capture.Frame, error) bool) {
		connected, seen := time.Now(), o.Seen
		for !w.down.Load() && ctx.Err() == nil {
			if w.hung.Load() {
				<-ctx.Done()
				break
			}
			upload := w.upload.Load()
			if upload != seen {
				f := capture.Frame{Time: time.Since(connected), Size: scene.Size, Grid: detect.GridFor(scene.Size)}
				f.Pix = scene.New(1).Draw(nil, time.Duration(upload)*time.Second).Pix
				yield(&f, nil)
			}
			seen = upload
			yield(&capture.Frame{Idle: true, Digest: seen}, nil)
			_ = async.Sleep(ctx, s.Settings().PollPeriod())
		}
		yield(nil, errors.New("refused"))
	}
}

func (*webcam) Close() {}

func (b *bench) startWebcam(poll time.Duration) *webcam {
	w, job := new(webcam), b.job("gate")
	w.upload.Store(1)
	b.setup.Source = b.setup.Source.With(capture.Settings{Poll: poll})
	job.NewReader = func() capture.FrameReader { return w }
	b.Start(context.Background(), job)
	pass(time.Second / 2)
	return w
}

func TestAWebcamsPaceIsThatOfItsNewPictures(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		w := b.startWebcam(10 * time.Second)
		for upload := range 6 {
			w.down.Store(upload >= 2) // its pace is known by then
			pass(30 * time.Second)
			w.down.Store(false)
			pass(270 * time.Second)
			w.upload.Add(1)
			pass(10 * time.Second)
		}
		require.Empty(t, b.outages())
		require.Equal(t, 7, b.frames())
		require.InDelta(t, 310, b.status().PeriodSeconds, 15)

		pass(15 * time.Minute)
		require.Equal(t, []string{"offline: its URL answers, but the picture has stopped changing"}, b.outages())
		w.down.Store(true)
		pass(15 * time.Second)
		w.down.Store(false)
		pass(time.Minute)
		require.Equal(t, alert.Offline, b.status().State, "the same picture is no news on another connection")
		w.upload.Add(1)
		pass(10 * time.Second)
		require.True(t, b.status().IsJudged())
	})
}

func TestAFailedPollIsSoonTriedAgain(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		w := b.startWebcam(30 * time.Minute)
		for i, fault := range []*atomic.Bool{&w.down, &w.hung} {
			w.upload.Add(1)
			fault.Store(true)
			pass(30*time.Minute + 5*time.Second - time.Since(b.Camera("gate").Monitor().Read().PictureAt))
			fault.Store(false)
			require.Equal(t, i+1, b.frames())
			pass(21 * time.Second)
			require.Equal(t, i+2, b.frames())
		}
		require.Empty(t, b.outages())
	})
}
