package dispatch

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

// A camera's trouble is told once it has lasted troubleAfter, and its recovery once that has
// lasted recoveryAfter. So a camera that comes and goes gives one notification. A pause
// is told after pauseAfter, since it may have been forgotten.
const (
	troubleAfter  = 30 * time.Second
	recoveryAfter = 2 * time.Minute
	pauseAfter    = time.Hour

	moved = string(detect.Moved)
)

// A trouble is one camera's. It lasts from its first bad state until its recovery has held.
type trouble struct {
	// Worst is the latest bad status, and Latest the latest of any kind.
	Worst  alert.Message `json:"worst"`
	Latest alert.Message `json:"latest"`
	// Bad is how long the camera was in a bad state that has not been told, up to its latest status.
	Bad time.Duration `json:"bad_nanoseconds"`
	// Told has the states that have been.
	Told []string `json:"told,omitempty"`
}

func isJudged(state string) bool {
	return state == string(detect.Watching) || state == string(detect.Learning)
}

// stateOf returns a status's state, or "unsteady" for a camera that is judged only some of the time.
func stateOf(m alert.Message) string {
	if m.Status.Unsteady && isJudged(m.Status.State) {
		return "unsteady"
	}
	return m.Status.State
}

func isBad(m alert.Message) bool { return !isJudged(stateOf(m)) }

func (n *Notifier) noteStatus(s *state, m alert.Message) {
	t, known := s.Troubles[m.Camera()]
	switch {
	case !n.Settings.Trouble || !allows(n.Settings.Cameras, m.Camera()) || (!known && !isBad(m)):
		return
	case !known:
	case stateOf(m) == stateOf(t.Latest): // it goes on, perhaps with another cause
		m.Time = t.Latest.Time
	case t.isCounting():
		t.Bad += max(0, m.Time.Sub(t.Latest.Time))
	}
	t.Latest = m
	if isBad(m) {
		t.Worst = m
	}
	// A camera that has been moved learns its new view at once, but its owner must still know.
	if m.Status.State == moved && !slices.Contains(t.Told, moved) {
		n.tellWorst(s, &t)
	}
	s.Troubles[m.Camera()] = t
}

// isCounting reports whether the camera is in a fault that has yet to be told.
func (t trouble) isCounting() bool {
	state := stateOf(t.Latest)
	return isBad(t.Latest) && state != alert.Paused && !slices.Contains(t.Told, state)
}

func (n *Notifier) reportTroubles(s *state, now time.Time) {
	for camera, t := range s.Troubles {
		if t.Latest.Time.After(now) { // the clock has been set back
			t.Latest.Time = now
		}
		lasted, bad := now.Sub(t.Latest.Time), t.Bad
		if t.isCounting() {
			bad += lasted
		}
		isDue := bad >= troubleAfter
		if t.Worst.Status.State == alert.Paused {
			isDue = isBad(t.Latest) && lasted >= pauseAfter
		}
		if isDue && !slices.Contains(t.Told, stateOf(t.Worst)) {
			n.tellWorst(s, &t)
		}
		s.Troubles[camera] = t
		if isBad(t.Latest) || lasted < recoveryAfter {
			continue
		}
		// To be watching another view is no recovery.
		if len(t.Told) > 0 && t.Worst.Status.State != moved {
			n.tellStatus(s, t.Latest, camera+" is "+t.Latest.Status.State+" again", "")
		}
		delete(s.Troubles, camera)
	}
}

func (n *Notifier) tellWorst(s *state, t *trouble) {
	camera, state := t.Worst.Camera(), stateOf(t.Worst)
	t.Told, t.Bad = append(t.Told, state), 0
	switch state {
	case moved:
		n.tellStatus(s, t.Worst, camera+" has been moved", "it sees another view, and has to learn that afresh")
	case alert.Paused:
		n.tellStatus(s, t.Worst, camera+" is still paused", "nothing that it sees is judged")
	default:
		n.tellStatus(s, t.Worst, camera+" is "+state, "")
	}
}

func (n *Notifier) tellStatus(s *state, m alert.Message, title, meaning string) {
	text := "Since " + n.clock(m.Time, m.Status.TimeZone)
	if detail := cmp.Or(meaning, m.Status.Detail); detail != "" {
		text += ": " + detail
	}
	s.queue(item{Type: m.Type, Title: title, Text: text, Message: &m})
}

// reportLosses tells of what was stored and is gone, once.
func (n *Notifier) reportLosses(s *state) {
	var lines []string
	told := s.Lost
	for _, f := range n.Reporter.Present() {
		if f.IsLoss && n.Settings.Trouble && f.Since.After(told) {
			lines, s.Lost = append(lines, strings.TrimSpace(f.Camera+" "+f.Summary)+": "+f.Cause+"."), f.Since
		}
	}
	if len(lines) > 0 {
		s.queue(item{Type: lossType, Title: "oddcam has lost something that it had stored", Text: strings.Join(lines, "\n")})
	}
}
