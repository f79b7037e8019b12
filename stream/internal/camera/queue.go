package camera

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// queueFrames bounds a camera's lag to under a second, and has room for two batches.
	queueFrames = 8
	// openingBurst is how much of a stream may arrive at once when it opens. Dropping some
	// of that is no sign of overload.
	openingBurst = 2 * time.Second
)

// An arrival is a frame on its way to the detector.
type arrival struct {
	capture.Frame
	at   time.Time
	clip string
	// stream numbers the connection or the clip that the frame is of.
	stream int
}

// A frameQueue passes frames from one goroutine to another. It never makes the sender
// wait: when full it drops the oldest.
type frameQueue struct {
	// ready has a value whenever a frame may be waiting.
	ready chan struct{}

	mu      sync.Mutex
	waiting []*arrival
	// spare holds used arrivals, for their buffers.
	spare   []*arrival
	dropped drops
}

// drops counts dropped frames: all of them, and those that show an overload.
type drops struct{ all, overloaded int64 }

func newFrameQueue() *frameQueue { return &frameQueue{ready: make(chan struct{}, 1)} }

// push queues a copy of a frame.
func (q *frameQueue) push(a arrival) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == queueFrames {
		q.dropOldest()
	}
	slot := q.takeSpare()
	a.Pix = append(slot.Pix[:0], a.Pix...)
	*slot = a
	q.waiting = append(q.waiting, slot)
	q.signal()
}

func (q *frameQueue) dropOldest() {
	oldest, next := q.waiting[0], q.waiting[1]
	// Damage spoils the pictures that follow it, the next one first.
	if next.stream == oldest.stream {
		next.Damage = cmp.Or(next.Damage, oldest.Damage)
	}
	q.dropped.all++
	if oldest.Time >= openingBurst {
		q.dropped.overloaded++
	}
	q.waiting = slices.Delete(q.waiting, 0, 1)
	q.spare = append(q.spare, oldest)
}

func (q *frameQueue) takeSpare() *arrival {
	if len(q.spare) == 0 {
		return new(arrival)
	}
	last := q.spare[len(q.spare)-1]
	q.spare = q.spare[:len(q.spare)-1]
	return last
}

func (q *frameQueue) signal() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// pop returns the oldest frame, or nil, and what has been dropped since the last call.
// The caller recycles the frame.
func (q *frameQueue) pop() (*arrival, drops) {
	q.mu.Lock()
	defer q.mu.Unlock()
	dropped := q.dropped
	q.dropped = drops{}
	if len(q.waiting) == 0 {
		return nil, dropped
	}
	oldest := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	if len(q.waiting) > 0 {
		q.signal()
	}
	return oldest, dropped
}

func (q *frameQueue) recycle(a *arrival) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.spare = append(q.spare, a)
}

func (q *frameQueue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting) == 0
}
