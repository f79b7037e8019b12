package camera

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/capture"
)

func TestAFullQueueDropsTheOldestAndPassesItsDamageToTheNext(t *testing.T) {
	q, pix := newFrameQueue(), make([]uint8, 1)
	push := func(number int, damage string) {
		pix[0] = uint8(number)
		q.push(arrival{Frame: capture.Frame{Pix: pix, Damage: damage}})
	}
	push(1, "")
	busy, _ := q.pop()
	push(2, "lost packets")
	for number := 3; number <= 4+queueFrames; number++ {
		push(number, "")
	}

	first, dropped := q.pop()
	require.Equal(t, drops{all: 3}, dropped, "an opening burst is counted, but is no overload")
	require.Equal(t, []uint8{5}, first.Pix)
	require.Equal(t, "lost packets", first.Damage)
	for a, _ := q.pop(); a != nil; a, _ = q.pop() {
		require.Empty(t, a.Damage)
	}
	require.Equal(t, []uint8{1}, busy.Pix)
}
