package record

import (
	"context"
	"image"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// A feed gives a recorder frames, ten a second, with a key frame each second.
type feed struct {
	*Recorder
	sink     cameratest.Sink
	log      *natstest.Log
	detector *detect.Detector
	// ring is nil for a source with no packets.
	ring     *packets.Ring
	keyEvery int64
	now      time.Duration
	open     []detect.Event
}

var grid = core.Grid{Cols: 10, Rows: 10}

func newFeed(live bool, encoding time.Duration) *feed {
	f := &feed{keyEvery: 10, log: natstest.NewLog(), detector: natstest.Must(detect.New(grid, detect.DefaultSettings()))}
	f.Recorder = New(Options{
		Evidence: FullEvidence, Live: live, Encoder: cameratest.Encoder{Delay: encoding}, Sink: f.sink.Take,
		Reporter: f.log.Reporter,
	})
	return f
}

func (f *feed) pass(d time.Duration, flagged bool) {
	for range d / detect.Interval {
		f.now += detect.Interval
		frame := &capture.Frame{Time: f.now, Grid: grid, Pix: make([]uint8, 80*80), Picture: new(render.Picture)}
		if serial := int64(f.now / detect.Interval); f.ring != nil {
			f.ring.Append(packets.Packet{Serial: serial, Key: serial%f.keyEvery == 0})
			frame.Packet, frame.Picture = f.ring.Show(serial, f.now), nil
		}
		result := &detect.Result{Open: f.open}
		for i := 0; flagged && i < len(f.open); i++ {
			f.open[i].LastTime = f.now
			result.Blocks = []detect.BlockScore{{Score: 2}}
		}
		f.See(frame, result)
	}
}

// events plays so many events at once, which are flagged for a time and end 3 s later.
func (f *feed) events(t *testing.T, n int, flagged time.Duration) {
	for serial := range n {
		f.open = append(f.open, detect.Event{Serial: serial, Boxes: []image.Rectangle{image.Rect(0, 0, 8, 8)}})
	}
	send := func(phase detect.Phase, kind alert.Type) {
		for _, e := range f.open {
			m := alert.Message{Type: kind, Anomaly: new(alert.Anomaly)}
			require.NoError(t, f.Send(m, detect.Change{Phase: phase, Event: e}, f.detector))
		}
	}
	f.pass(detect.Interval, true)
	send(detect.Started, alert.AnomalyStarted)
	f.pass(flagged-detect.Interval, true)
	f.pass(3*time.Second, false)
	send(detect.Ended, alert.AnomalyEnded)
	f.open = nil
}

func (f *feed) clips() (clips []string) {
	for _, m := range f.sink.Of(alert.AnomalyEnded) {
		clips = append(clips, string(m.Attached.Clip))
	}
	return clips
}

func TestEveryEventOfAStormGetsACopiedClip(t *testing.T) {
	f := newFeed(true, 0)
	f.ring = packets.NewRing(packets.Format{Codec: "hevc"})
	f.pass(20*time.Second, false)
	f.events(t, 20, 10*time.Second)
	require.NoError(t, f.Drain(t.Context()))
	require.Equal(t, slices.Repeat([]string{"16s to 32s"}, 20), f.clips())
	require.Equal(t, "crop", string(f.sink.Of(alert.AnomalyStarted)[19].Attached.Crop))

	f.events(t, 1, 5*time.Minute)
	require.NoError(t, f.Drain(t.Context()))
	require.Equal(t, "29s to 1m28s", f.clips()[20], "a long event's clip stops at the limit")
}

func TestWhenASlowClipIsGivenUp(t *testing.T) {
	for name, c := range map[string]struct {
		live, stopped bool
		encoding      time.Duration
		clip, log     string
	}{
		"a camera waits a while": {live: true, encoding: 29 * time.Second, clip: "clip"},
		"but not for ever":       {live: true, encoding: time.Hour, log: "too busy to encode it in time"},
		"also after a stop":      {live: true, stopped: true, encoding: 19 * time.Second, clip: "clip"},
		"but then less":          {live: true, stopped: true, encoding: 21 * time.Second, log: "stopped before it was ready"},
		"a replay does":          {encoding: time.Hour, clip: "clip"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			f := newFeed(c.live, c.encoding)
			f.events(t, 1, time.Second)
			synctest.Wait()
			require.NoError(t, f.Release())
			require.Len(t, f.sink.Of(alert.AnomalyStarted), 1, "only the end waits for the clip")
			require.Empty(t, f.clips())
			if c.stopped {
				stop()
			}
			require.NoError(t, f.Drain(ctx))
			require.Equal(t, []string{c.clip}, f.clips(), name)
			require.Contains(t, f.log.String(), c.log, name)
		})
	}
}

// A queueingEncoder takes 20 s for a clip, one at a time, and 5 s for a snapshot from packets.
type queueingEncoder struct {
	cameratest.Encoder
	turn chan struct{}
}

func (e queueingEncoder) Encode(ctx context.Context, shots []render.Shot) ([]byte, error) {
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	return cameratest.Encoder{Delay: 20 * time.Second}.Encode(ctx, shots)
}

func (queueingEncoder) Snapshot(
	_ context.Context, _ render.Shot, frame *packets.Excerpt, _ bool,
) (whole, crop []byte, _ error) {
	if frame == nil {
		return []byte("small"), nil, nil
	}
	time.Sleep(5 * time.Second)
	return []byte("large"), nil, nil
}

func TestEncodedClipsWaitTheirTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFeed(true, 0)
		f.options.Encoder = queueingEncoder{turn: make(chan struct{}, 1)}
		f.events(t, 8, time.Second)
		require.NoError(t, f.Drain(t.Context()))
		require.Equal(t, slices.Repeat([]string{"clip"}, 8), f.clips())
	})
}

func TestAnAlertWaitsOnlyAMomentForItsSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFeed(true, 0)
		f.options.Encoder, f.ring = queueingEncoder{}, packets.NewRing(packets.Format{Codec: "hevc"})
		f.pass(2*time.Second, false)
		f.events(t, 1, time.Second)
		time.Sleep(moment)
		require.NoError(t, f.Release())
		require.Equal(t, "small", string(f.sink.Of(alert.AnomalyStarted)[0].Attached.Snapshot))
		require.True(t, f.sink.Of(alert.AnomalyStarted)[0].Anomaly.SnapshotPending)
		require.NoError(t, f.Drain(t.Context()))
		require.Equal(t, "large", string(f.sink.Of(alert.AnomalyEnded)[0].Attached.Snapshot))
	})
}

func TestAnEventFarFromItsKeyFrameHasASnapshot(t *testing.T) {
	f := newFeed(true, 0)
	f.options.Encoder, f.ring = queueingEncoder{}, packets.NewRing(packets.Format{Codec: "hevc"})
	f.ring.Append(packets.Packet{Key: true, Data: make([]byte, packets.KeptBytes+1)})
	f.keyEvery = 1000
	f.events(t, 1, time.Second)
	require.NoError(t, f.Drain(t.Context()))
	require.Equal(t, "small", string(f.sink.Of(alert.AnomalyStarted)[0].Attached.Snapshot))
}
