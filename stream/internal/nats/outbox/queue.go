package outbox

import (
	"errors"
	"slices"
	"sync"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/gravity"
)

// These errors say what a full queue has dropped.
var (
	errQueueFull       = errors.New("the queue is full")
	errEvidenceDropped = errors.New("too much evidence is waiting")
)

// limits bound a queue.
type limits struct {
	Messages int
	// EvidenceBytes is for what is attached to all the messages together.
	EvidenceBytes int64
}

// A queue holds messages in memory, oldest first. It is safe for concurrent use.
type queue struct {
	limits limits

	mu            sync.Mutex
	messages      []alert.Message
	evidenceBytes int64
}

// newQueue returns an empty queue.
func newQueue(limits limits) *queue { return &queue{limits: limits} }

// Push adds a message. With no room it drops the message of least worth, and returns [errQueueFull].
// With none for the evidence it drops the clip, or else all of that, and returns [errEvidenceDropped].
func (q *queue) Push(m alert.Message) (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	room := q.limits.EvidenceBytes - q.evidenceBytes
	if m.Attached.Size() > room {
		m.Attached.Clip, err = nil, errEvidenceDropped
	}
	if m.Attached.Size() > room {
		m.Attached = alert.Attachments{}
	}
	q.messages = append(q.messages, m)
	q.evidenceBytes += m.Attached.Size()
	if len(q.messages) <= q.limits.Messages {
		return err
	}
	least := len(q.messages) - 1
	for i := least - 1; i > 0; i-- { // the first may be on its way
		if worth(q.messages[i]) < worth(q.messages[least]) {
			least = i
		}
	}
	q.remove(least)
	return errQueueFull
}

// worth orders messages by what their loss would cost. An update says nothing that the end will not.
func worth(m alert.Message) int {
	switch {
	case m.Type == alert.AnomalyUpdated:
		return 0
	case m.Anomaly == nil:
		return 1
	case !gravity.IsArmed(*m.Anomaly):
		return 2
	case m.Type == alert.AnomalyEnded:
		return 3
	}
	return 4
}

// Peek returns the oldest message, if there is one.
func (q *queue) Peek() (alert.Message, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.messages) == 0 {
		return alert.Message{}, false
	}
	return q.messages[0], true
}

// Pop removes the message that Peek returned.
func (q *queue) Pop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.remove(0)
}

func (q *queue) remove(at int) {
	q.evidenceBytes -= q.messages[at].Attached.Size()
	q.messages = slices.Delete(q.messages, at, at+1)
}

// Len returns the number of messages.
func (q *queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.messages)
}
