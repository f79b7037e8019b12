package capture

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSlowDecodingSkipsToAKeyFrame(t *testing.T) {
	const step, group = 40 * time.Millisecond, 50
	for cost, skips := range map[time.Duration]bool{step * 9 / 10: false, 3 * step: true} {
		var l lag
		var wall, work, longest time.Duration
		var decoded int
		for frame := range 5000 {
			stamp, wasSkipping := time.Duration(frame)*step, l.skipping
			wall = max(wall, stamp)
			isAdmitted := l.admits(stamp, work, frame%group == 0)
			work = 0
			if isAdmitted {
				require.True(t, !wasSkipping || frame%group == 0)
				longest, work = max(longest, wall-stamp), cost
				decoded++
			}
			wall += work
		}
		require.LessOrEqual(t, longest, mostLag)
		require.Equal(t, skips, decoded < 5000)
		require.Greater(t, decoded, 1000)
	}
}
