// Package errand does work off the frame path.
package errand

import (
	"math"
	"time"
)

// Forever is the patience of a replay, which waits for all its errands and so is reproducible.
const Forever = time.Duration(math.MaxInt64)

// An Errand is one piece of work at a time. The zero value is ready.
type Errand[T any] struct{ done chan outcome[T] }

type outcome[T any] struct {
	result T
	err    error
}

// IsOut reports whether there is work that has not been collected.
func (e *Errand[T]) IsOut() bool { return e.done != nil }

// Start has the work done on another goroutine. Any that is out is abandoned.
func (e *Errand[T]) Start(work func() (T, error)) {
	done := make(chan outcome[T], 1)
	e.done = done
	go func() {
		result, err := work()
		done <- outcome[T]{result, err}
	}()
}

// Collect returns the outcome, if there is one within some patience.
func (e *Errand[T]) Collect(patience time.Duration) (result T, isDone bool, _ error) {
	if !e.IsOut() || (patience == 0 && len(e.done) == 0) {
		return result, false, nil
	}
	var late <-chan time.Time
	if len(e.done) == 0 {
		late = time.After(patience)
	}
	select {
	case o := <-e.done:
		e.done = nil
		return o.result, true, o.err
	case <-late:
		return result, false, nil
	}
}
