package delivery

import (
	"errors"
	"sync"

	"github.com/oddcam/oddcam/stream/alert"
)

// These errors say what a full queue has dropped.
var (
	ErrQueueFull       = errors.New("the queue is full")
	ErrEvidenceDropped = errors.New("too much evidence is waiting")
)

// Limits bound a queue.
type Limits struct {
	Messages int
	// EvidenceBytes is for what is attached to all the messages together.
	EvidenceBytes int64
}

// A Queue holds messages in memory, oldest first. It is safe for concurrent use.
type Queue struct {
	limits Limits

	mu            sync.Mutex
	messages      []alert.Message
	evidenceBytes int64
}

// NewQueue returns an empty queue.
func NewQueue(limits Limits) *Queue { return &Queue{limits: limits} }

// Push adds a message. With no room it returns [ErrQueueFull], or adds the message without
// its evidence and returns [ErrEvidenceDropped].
func (q *Queue) Push(m alert.Message) (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.messages) >= q.limits.Messages {
		return ErrQueueFull
	}
	if q.evidenceBytes+m.Attached.Size() > q.limits.EvidenceBytes {
		m.Attached = alert.Attachments{}
		err = ErrEvidenceDropped
	}
	q.messages = append(q.messages, m)
	q.evidenceBytes += m.Attached.Size()
	return err
}

// Peek returns the oldest message, if there is one.
func (q *Queue) Peek() (alert.Message, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.messages) == 0 {
		return alert.Message{}, false
	}
	return q.messages[0], true
}

// Pop removes the message that Peek returned.
func (q *Queue) Pop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.evidenceBytes -= q.messages[0].Attached.Size()
	q.messages[0] = alert.Message{} // frees its evidence
	q.messages = q.messages[1:]
}

// Len returns the number of messages.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.messages)
}
