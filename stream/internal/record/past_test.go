package record

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

var quiet = detect.Result{State: detect.Watching}

func TestTheUsualPictureIsMinutesOldAndNeverOfAnEventOrAnotherView(t *testing.T) {
	var p past
	see := func(minute int, r detect.Result) {
		p.see(&capture.Frame{Time: time.Duration(minute) * time.Minute, Picture: new(render.Picture)}, &r)
	}
	for minute := 1; minute < 30; minute++ {
		see(minute, quiet)
		require.Equal(t, time.Duration(max(1, (minute-1)/5*5-4))*time.Minute, p.usual().shot.Time)
	}
	see(40, detect.Result{State: detect.Watching, Open: make([]detect.Event, 1)})
	see(41, detect.Result{State: detect.Covered})
	require.Equal(t, 21*time.Minute, p.usual().shot.Time)
	see(42, detect.Result{State: detect.Moved})
	require.Nil(t, p.usual())
	see(43, quiet)
	require.Equal(t, 43*time.Minute, p.usual().shot.Time)
}

func TestThePictureBeforeAChangeIsTheLastThatCannotShowIt(t *testing.T) {
	var p past
	ring := packets.NewRing(packets.Format{Codec: "hevc"})
	for second := range int64(601) {
		at := time.Duration(second) * time.Second
		ring.Append(packets.Packet{Serial: second, Key: second%4 == 0})
		p.see(&capture.Frame{Time: at, Packet: ring.Show(second, at)}, &quiet)
	}
	before := p.before(572 * time.Second)
	require.Equal(t, 555*time.Second, before.shot.Time)
	key := packets.Packet{Serial: 552, Key: true, Time: 552 * time.Second, Timed: true}
	require.Equal(t, []packets.Packet{key}, before.frame.Packets)
	require.Equal(t, 5*time.Minute, p.before(7*time.Minute).shot.Time)
	require.Nil(t, p.before(time.Minute), "a later picture must not pass for one from before")

	p.interrupt()
	require.EqualValues(t, 600, p.before(0).frame.Packets[0].Serial)
}
