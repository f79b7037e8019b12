package analyse

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

func TestAFailedRefitIsReportedAndEndsNothing(t *testing.T) {
	var refits []error
	a := New(Options{Camera: "gate", Refitted: func(err error) { refits = append(refits, err) }})
	a.Setup.Settings = detect.DefaultSettings()
	defer a.Reset()
	frame := &capture.Frame{Size: scene.Size, Grid: detect.GridFor(scene.Size), Pix: scene.New(1).Draw(nil, 0).Pix}
	require.NoError(t, a.Start(frame))
	feed := func(result detect.Result, err error) error {
		a.process = func(detect.Frame) (*detect.Result, error) { return &result, err }
		return a.Feed(frame, time.Now(), true)
	}

	failure := fmt.Errorf("%w: no convergence", detect.ErrRefit)
	require.NoError(t, feed(detect.Result{State: detect.Watching}, failure))
	require.Equal(t, "watching", a.Status().State)
	require.NoError(t, feed(detect.Result{State: detect.Watching, Refitted: true}, nil))
	require.Equal(t, []error{failure, nil}, refits)
	require.ErrorIs(t, feed(detect.Result{}, io.EOF), ErrDetector)
}
