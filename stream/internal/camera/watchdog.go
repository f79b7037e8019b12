package camera

import (
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// A camera may take a whole group of pictures to start. A slow one, or one that sends
	// segments, may take as long between frames.
	openTimeout = 20 * time.Second
	// Once a camera has sent steadyFrames within longestGap of each other, a silence of
	// steadyTimeout means that it has stalled.
	steadyFrames  = 5
	steadyTimeout = 4 * time.Second
)

// A watchdog ends a connection on which frames have stopped.
type watchdog struct {
	timer *time.Timer
	// timeout, if not 0, is the user's own.
	timeout   time.Duration
	lastFrame time.Time
	steady    int
}

func newWatchdog(source capture.Source, expire func()) *watchdog {
	timeout := source.Settings().Timeout
	return &watchdog{timer: time.AfterFunc(max(openTimeout, timeout), expire), timeout: timeout}
}

// feed notes a frame.
func (w *watchdog) feed(f *capture.Frame) error {
	now := time.Now()
	w.steady++
	if now.Sub(w.lastFrame) > longestGap {
		w.steady = 0
	}
	w.lastFrame = now
	switch {
	case w.timeout > 0:
		w.timer.Reset(w.timeout)
	case w.steady >= steadyFrames && !f.Bursts:
		w.timer.Reset(steadyTimeout)
	default:
		w.timer.Reset(openTimeout)
	}
	return nil
}
