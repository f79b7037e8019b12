package camera

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/capture"
)

func TestOnlyFramesThatFollowEachOtherCanBeMeasured(t *testing.T) {
	var c continuity
	check := func(stream int, at time.Duration) string {
		measurable, cause := c.check(&arrival{stream: stream, Frame: capture.Frame{Time: at}}, true)
		if measurable {
			return "measurable"
		}
		if cause == nil {
			return ""
		}
		return cause.Error()
	}
	for stream := 1; stream <= unstableAfter; stream++ {
		require.Empty(t, check(stream, 0))
		require.Equal(t, "measurable", check(stream, time.Second))
	}
	for second := range briefConnection / time.Second {
		require.Contains(t, check(9, second*time.Second), "keeps reconnecting")
	}
	require.Equal(t, "measurable", check(9, briefConnection))
	require.Contains(t, check(9, briefConnection+2*time.Second), "too slowly")
}
