// Package async makes calls that may block, such as writes to a pipe that nobody reads,
// on a goroutine of their own. It also waits and tries again, under a context.
package async

import (
	"sync/atomic"
	"time"
)

// stuckAfter is how long Close waits for one call to return.
const stuckAfter = time.Second

// A Caller makes calls one at a time and in order. It is safe for concurrent use.
type Caller struct {
	calls         chan func()
	closing, done chan struct{}
	made          atomic.Int64
}

// NewCaller starts a caller for which so many calls may wait.
func NewCaller(capacity int) *Caller {
	c := &Caller{calls: make(chan func(), capacity), closing: make(chan struct{}), done: make(chan struct{})}
	go c.run()
	return c
}

func (c *Caller) run() {
	defer close(c.done)
	for {
		select {
		case call := <-c.calls:
			call()
			c.made.Add(1)
		case <-c.closing:
			if len(c.calls) == 0 {
				return
			}
		}
	}
}

// Call queues a call, and reports whether there was room for it. It never waits.
func (c *Caller) Call(call func()) (queued bool) {
	select {
	case c.calls <- call:
		return true
	default:
		return false
	}
}

// Close waits for the queued calls, unless one is stuck. Later calls are never made.
func (c *Caller) Close() {
	close(c.closing)
	for {
		made := c.made.Load()
		select {
		case <-c.done:
			return
		case <-time.After(stuckAfter):
			if c.made.Load() == made {
				return
			}
		}
	}
}
