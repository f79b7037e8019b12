package record

import (
	"context"
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// A timeEncoder makes evidence that says when its pictures were taken.
type timeEncoder struct{ cameratest.Encoder }

func (timeEncoder) Snapshot(_ context.Context, s render.Shot, _ *packets.Excerpt, _ bool) (_, _ []byte, _ error) {
	return []byte(s.Time.String()), nil, nil
}

func (timeEncoder) Encode(_ context.Context, shots []render.Shot) (clip []byte, _ error) {
	for i := 1; i < len(shots); i += 2 {
		clip = fmt.Appendf(clip, "%s, ", shots[i].Caption)
	}
	return fmt.Append(clip, shots[len(shots)-1].Time), nil
}

// still gives the recorder a slow camera's next picture, with a change to an event unless phase
// is empty. It returns what that change is sent with, before any later picture.
func (f *feed) still(t *testing.T, phase detect.Phase, e detect.Event) alert.Attachments {
	f.options.Encoder = timeEncoder{}
	f.now += 10 * time.Minute
	result := &detect.Result{State: detect.Watching, Slow: true}
	e.LastTime, e.Boxes = f.now, []image.Rectangle{image.Rect(2, 2, 6, 6)}
	if phase == detect.Started || phase == detect.Updated {
		result.Open = []detect.Event{e}
	}
	f.See(&capture.Frame{Time: f.now, Grid: grid, Picture: new(render.Picture)}, result)
	if phase == "" {
		return alert.Attachments{}
	}
	change := detect.Change{Phase: phase, Event: e}
	require.NoError(t, f.Send(alert.Message{Type: alert.AnomalyUpdated}, change, f.detector))
	require.NoError(t, f.Drain(t.Context()))
	sent := f.sink.Of(alert.AnomalyUpdated)
	return sent[len(sent)-1].Attached
}

func TestARemovalStartsWithBeforeAndAfterAndEndsWithATimeLapse(t *testing.T) {
	f := newFeed(true, 0)
	for range 8 {
		f.still(t, "", detect.Event{})
	}
	gone := detect.Event{Cause: detect.Gone, Dwell: 10 * time.Minute}
	started := f.still(t, detect.Started, gone)
	require.Equal(t, "1h10m0s", string(started.Usual))
	require.Equal(t, "1h30m0s", string(started.Snapshot))
	require.Empty(t, f.still(t, detect.Updated, gone).Usual)
	require.Equal(t, "40m0s before, 30m0s before, 20m0s before, 10m0s before, the alert, 10m0s after, 4.1s",
		string(f.still(t, detect.Ended, gone).Clip))
	require.Zero(t, f.encoding.Load())
}

func TestAnEventThatBecomesAnArrivalGetsNewPictures(t *testing.T) {
	f := newFeed(true, 0)
	for range 4 {
		f.still(t, "", detect.Event{})
	}
	require.Empty(t, f.still(t, detect.Started, detect.Event{Cause: detect.UnusualScene}).Usual)
	updated := f.still(t, detect.Updated, detect.Event{Cause: detect.StaysTooLong, Dwell: 10 * time.Minute})
	require.Equal(t, "40m0s", string(updated.Usual))
	require.Equal(t, "1h0m0s", string(updated.Snapshot))
}
