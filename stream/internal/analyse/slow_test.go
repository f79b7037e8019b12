package analyse

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/record"
)

func TestAStatusSaysThatACameraIsSlowAndDoesNotFlap(t *testing.T) {
	var sink cameratest.Sink
	a := New(Options{Camera: "gate", Record: record.Options{Sink: sink.Take}})
	a.Setup = Setup{Settings: detect.DefaultSettings(), Model: cameratest.Model()}
	defer a.Reset()
	frame := &capture.Frame{Size: scene.Size, Grid: detect.GridFor(scene.Size), Pix: scene.New(1).Draw(nil, 0).Pix}
	require.NoError(t, a.Start(frame))
	now := time.Now()
	feed := func(times int, gaps ...time.Duration) (statuses int) {
		for i := range times * len(gaps) {
			gap := gaps[i%len(gaps)]
			now = now.Add(gap)
			a.process = func(detect.Frame) (*detect.Result, error) {
				return &detect.Result{State: detect.Watching, Slow: gap > 1500*time.Millisecond}, nil
			}
			require.NoError(t, a.Feed(frame, now, true))
		}
		return len(sink.Of(alert.CameraStatus))
	}

	require.Equal(t, 1, feed(20, detect.Interval, time.Minute), "a hiccup is not a pace")
	require.Contains(t, a.Status().Cues, "motion")
	require.Equal(t, 2, feed(2, time.Minute))
	require.True(t, a.Status().Slow)
	require.Equal(t, slowDetail, a.Status().Detail)
	require.Subset(t, stillCues, a.Status().Cues)
	require.Equal(t, 2, feed(50, 1400*time.Millisecond, 1400*time.Millisecond, 1600*time.Millisecond))
	require.Equal(t, 3, feed(310, detect.Interval))
	require.False(t, a.Status().Slow)
	require.Empty(t, a.Status().Detail)
}
