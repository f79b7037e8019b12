package camera

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/capture"
)

func TestAFastCameraMustHoldItsConnection(t *testing.T) {
	var c continuity
	now := time.Now()
	check := func(stream int, at time.Duration) (bool, error) {
		now = now.Add(time.Second)
		return c.check(&arrival{stream: stream, at: now, Frame: capture.Frame{Time: at}}, true)
	}
	for range paceGaps + 1 {
		_, _ = check(1, 0)
	}
	for stream := 2; stream <= unstableAfter; stream++ {
		works, err := check(stream, 0)
		require.NoError(t, err)
		require.False(t, works, "one frame shows nothing")
		require.Equal(t, stream, c.run)
		works, _ = check(stream, time.Second)
		require.True(t, works)
	}
	for second := range briefConnection / time.Second {
		_, err := check(9, second*time.Second)
		require.ErrorContains(t, err, "keeps reconnecting")
	}
	works, _ := check(9, briefConnection)
	require.True(t, works)
}

func TestASlowCamerasFramesFollowOnAcrossConnections(t *testing.T) {
	var c continuity
	start := time.Now()
	for i := range 3 * unstableAfter {
		elapsed := time.Duration(i) * time.Minute
		a := &arrival{stream: i + 1, at: start.Add(elapsed), Frame: capture.Frame{Number: 1}}
		works, err := c.check(a, true)
		require.NoError(t, err)
		require.True(t, works)
		require.Equal(t, capture.Frame{Number: i + 1, Time: elapsed}, a.Frame)
		require.Equal(t, 1, c.run)
	}
}
