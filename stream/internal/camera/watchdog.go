package camera

import (
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// A camera may take a whole group of pictures to start. One that sends segments may take
	// as long between frames.
	openTimeout = 20 * time.Second
	// Once a fast camera has sent steadyFrames on a connection, a silence of steadyTimeout
	// means that it has stalled.
	steadyFrames  = 5
	steadyTimeout = 4 * time.Second
)

// A watchdog ends a connection on which frames have stopped. It serves one source, whose pace
// it remembers from one connection to the next.
type watchdog struct {
	pace pace
	// polled says that the source gives one picture a request. Each answer is then due at a known time.
	polled bool

	// timer, settings and frames are of the present connection.
	timer    *time.Timer
	settings capture.Settings
	frames   int
}

// guard starts on a new connection. The caller stops the timer.
func (w *watchdog) guard(source capture.Source, expire func()) *time.Timer {
	w.settings, w.frames = source.Settings(), 0
	wait := max(openTimeout, w.settings.Timeout)
	if !w.polled && w.settings.Timeout == 0 {
		wait = max(wait, patience(w.pace.period()))
	}
	w.timer = time.AfterFunc(wait, expire)
	return w.timer
}

// feed notes a frame.
func (w *watchdog) feed(f *capture.Frame) error {
	if f.Idle {
		w.polled = f.Digest != 0
	} else {
		w.pace.note(time.Now())
		w.frames++
	}
	w.timer.Reset(w.longestSilence(f.Bursts))
	return nil
}

func (w *watchdog) longestSilence(bursts bool) time.Duration {
	wait := openTimeout
	if w.settings.Timeout > 0 {
		wait = w.settings.Timeout
	} else if w.frames > steadyFrames && w.pace.isFast() && !bursts {
		wait = steadyTimeout
	}
	switch {
	case w.polled:
		return w.settings.PollPeriod() + wait
	case w.settings.Timeout > 0:
		return wait
	}
	return max(wait, patience(w.pace.allowed()))
}
