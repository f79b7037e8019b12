package notifier

import (
	"context"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

// A camera's trouble is told once it has lasted troubleAfter, and its recovery once that has
// lasted recoveryAfter. So a camera that comes and goes gives one notification.
const (
	troubleAfter  = 30 * time.Second
	recoveryAfter = 2 * time.Minute
)

// A trouble is one camera's. It lasts from its first bad state until its recovery has held.
type trouble struct {
	// worst is the latest bad status, and latest the latest of any kind.
	worst, latest alert.Message
	// bad is how long the camera was in a bad state, up to its latest status.
	bad  time.Duration
	told bool
}

func isBad(m alert.Message) bool {
	switch m.Status.State {
	case alert.Offline, string(detect.Covered), string(detect.Frozen), string(detect.Moved):
		return true
	}
	return false
}

func (n *Notifier) noteStatus(m alert.Message) {
	t := n.troubles[m.Camera()]
	switch {
	case t == nil && !isBad(m):
		return
	case t == nil:
		t = new(trouble)
		n.troubles[m.Camera()] = t
	case isBad(t.latest):
		t.bad += m.Time.Sub(t.latest.Time)
	}
	t.latest = m
	if isBad(m) {
		t.worst = m
	}
	// A camera that has been moved learns its new view at once, but its owner must still know.
	if m.Status.State == string(detect.Moved) {
		t.bad += troubleAfter
	}
}

func (n *Notifier) reportTroubles(ctx context.Context, now time.Time) {
	for camera, t := range n.troubles {
		lasted, bad := now.Sub(t.latest.Time), t.bad
		if isBad(t.latest) {
			bad += lasted
		}
		if !t.told && bad >= troubleAfter {
			t.told = true
			n.tellStatus(ctx, t.worst, camera+" is "+t.worst.Status.State)
		}
		if isBad(t.latest) || lasted < recoveryAfter {
			continue
		}
		if t.told {
			n.tellStatus(ctx, t.latest, camera+" is "+t.latest.Status.State+" again")
		}
		delete(n.troubles, camera)
	}
}

func (n *Notifier) tellStatus(ctx context.Context, m alert.Message, title string) {
	text := "Since " + m.Time.In(n.zone).Format("Mon 15:04")
	if m.Status.Detail != "" {
		text += ": " + m.Status.Detail
	}
	n.deliver(ctx, func() (Notification, error) {
		return Notification{Type: m.Type, Title: title, Text: text, Message: &m}, nil
	})
}
