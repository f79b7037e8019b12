package pipeline

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/capture"
)

func TestAFullQueueDropsTheOldestAndCountsThem(t *testing.T) {
	q, pix := newQueue(), make([]uint8, 1)
	put := func(number int) {
		pix[0] = uint8(number)
		q.put(arrival{Frame: capture.Frame{Time: openingBurst, Pix: pix}})
	}
	put(1)
	busy := <-q.frames
	for number := 2; number <= 20; number++ {
		put(number)
	}
	close(q.frames)

	var waiting []uint8
	for a := range q.frames {
		waiting = append(waiting, a.Pix...)
	}
	require.Equal(t, []uint8{16, 17, 18, 19, 20}, waiting)
	require.EqualValues(t, 14, q.dropped.Load())
	require.Equal(t, []uint8{1}, busy.Pix)
}
