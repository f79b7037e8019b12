package analyse

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

const slowDetail = "pictures come too slowly to show movement, " +
	"so it watches only for things that arrive or go, and for an unusual scene"

// A camera is said to be slow once all its frames have been for slowAfter, and no longer once
// none has been for fastAfter. So neither a hiccup nor a pace near the limit makes its status flap.
const (
	slowAfter = 4 * time.Second
	fastAfter = 30 * time.Second
)

// stillCues are those that need no movement.
var stillCues = []string{"dwell", "scene", "network"}

// slowness is what a camera's status says of its pace.
type slowness struct {
	slow bool
	// doubted is when the frames began to say otherwise, or zero.
	doubted time.Time
}

func (s *slowness) see(slow bool, at time.Time) {
	needed := fastAfter
	if slow {
		needed = slowAfter
	}
	switch {
	case slow == s.slow:
		s.doubted = time.Time{}
	case s.doubted.IsZero():
		s.doubted = at
	case at.Sub(s.doubted) >= needed:
		*s = slowness{slow: slow}
	}
}

// cues returns those that watch a camera in a state. The detector may not yet know that it is slow.
func (s *slowness) cues(state string, d *detect.Detector) []string {
	if d == nil || state != string(detect.Watching) {
		return nil
	}
	return slices.DeleteFunc(d.Cues(), func(name string) bool { return s.slow && !slices.Contains(stillCues, name) })
}

// Cues names those that are watching, as a status would now. It allocates.
func (a *Analyser) Cues() []string { return a.slowness.cues(a.status.State, a.detector) }

// AssumeSlow says that the camera is slow, before its frames have shown it.
func (a *Analyser) AssumeSlow(at time.Time) error {
	if a.slowness.slow || a.status.State == "" || a.status.State == alert.Offline {
		return nil
	}
	a.slowness = slowness{slow: true}
	if a.status.State == alert.Paused {
		return a.SendState(alert.Paused, "", at)
	}
	return a.Restate(at)
}

// Restate sends the detector's latest state again, without waiting for a frame.
func (a *Analyser) Restate(at time.Time) error { return a.sendVerdict(alert.Status{}, at, a.detector) }
