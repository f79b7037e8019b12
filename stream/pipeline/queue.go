package pipeline

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// queueFrames bounds a camera's lag to half a second.
	queueFrames = 5
	// openingBurst is how much of a stream may arrive at once when it opens.
	// Dropping some of that is no sign of overload.
	openingBurst = 2 * time.Second
)

// An arrival is a frame on its way to the detector.
type arrival struct {
	capture.Frame
	at   time.Time
	clip string
	// stream counts the connections or clips, each of which is a stream apart.
	stream int
}

// A queue passes frames from one goroutine to another. It never makes the
// sender wait: when full it drops the oldest.
type queue struct {
	frames, spare chan *arrival
	dropped       atomic.Int64
}

func newQueue() *queue {
	q := &queue{frames: make(chan *arrival, queueFrames+1), spare: make(chan *arrival, queueFrames+1)}
	for range cap(q.spare) {
		q.spare <- new(arrival)
	}
	return q
}

// put queues a copy of a frame. The receiver hands each one back to q.spare.
func (q *queue) put(a arrival) {
	var slot *arrival
	select {
	case slot = <-q.spare:
	default:
		select {
		case slot = <-q.spare:
		case slot = <-q.frames:
			if slot.Time >= openingBurst {
				q.dropped.Add(1)
			}
			a.Damage = cmp.Or(a.Damage, slot.Damage)
		}
	}
	a.Pix = append(slot.Pix[:0], a.Pix...)
	*slot = a
	q.frames <- slot
}
