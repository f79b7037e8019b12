package dispatch

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/gravity"
	"github.com/oddcam/oddcam/stream/notify"
)

// doneKept is how many events may come between two messages of one, without its being told twice.
const doneKept = 1000

// appendLatest adds to a list of which only the latest are kept.
func appendLatest[T any](list []T, item T, kept int) []T {
	return append(list[max(0, len(list)+1-kept):], item)
}

// noteEvent queues an event at the first of its messages that passes the filters and the cooldown.
// Its score, its size and its zones grow. One that was told as a small animal is told again, if it turns
// out to be more.
func (n *Notifier) noteEvent(s *state, m alert.Message, stored time.Time) {
	a := *m.Anomaly
	n.noteBetterPicture(s, m)
	c := s.Cooldowns[a.Camera]
	if c.By == a.EventID {
		c.Gravity = gravity.Of(a)
		s.Cooldowns[a.Camera] = c
	}
	wasHeld := slices.Contains(c.Holding, a.EventID)
	wasMistaken := slices.Contains(s.Quiet, a.EventID) && !a.IsSmallAnimal()
	if !n.wants(a) || (slices.Contains(s.Done, a.EventID) && !wasHeld && !wasMistaken) {
		return
	}
	isHeld := (wasHeld || c.holds(m.Time, n.Settings.Cooldown)) && !gravity.Of(a).Exceeds(c.Gravity) &&
		!wasMistaken && !a.WalkTest
	if !wasHeld {
		s.Done = appendLatest(s.Done, a.EventID, doneKept)
	}
	switch {
	case isHeld && !wasHeld:
		s.Cooldowns[a.Camera] = c.holding(a)
		n.Reporter.CountNotification(n.Settings.String(), "held_back")
	case !isHeld:
		c = c.without(a.EventID)
		s.Quiet = slices.DeleteFunc(s.Quiet, func(id string) bool { return id == a.EventID })
		if a.IsSmallAnimal() {
			s.Quiet = appendLatest(s.Quiet, a.EventID, holdingKept)
		}
		s.queue(item{
			Type: m.Type, Queued: stored, Message: &m, Events: []alert.Anomaly{a}, Count: 1 + c.Held, HeldBack: c.Held,
		})
		s.Cooldowns[a.Camera] = c.restarted(m.Time, a)
		if a.WalkTest { // which must hold back nothing after it
			delete(s.Cooldowns, a.Camera)
		}
		if a.SnapshotPending && n.Settings.Type == notify.Ntfy { // the others cannot mend what they have sent
			s.Owed = appendLatest(s.Owed, owed{a.EventID, a.Evidence.Snapshot}, mostWaiting)
		}
	}
}

// An owed picture is that of an event which was told with a stand-in.
type owed struct {
	EventID string `json:"event_id"`
	StandIn string `json:"stand_in"`
}

// noteBetterPicture puts one in the place of a stand-in, whether that still waits or has been sent.
func (n *Notifier) noteBetterPicture(s *state, m alert.Message) {
	a := *m.Anomaly
	at := slices.IndexFunc(s.Owed, func(o owed) bool { return o.EventID == a.EventID })
	if at < 0 || a.SnapshotPending {
		return
	}
	isBetter := a.Evidence.Snapshot != "" && a.Evidence.Snapshot != s.Owed[at].StandIn
	s.Owed = slices.Delete(s.Owed, at, at+1)
	if !isBetter {
		return
	}
	for _, i := range s.Waiting {
		if at := slices.IndexFunc(i.Events, func(e alert.Anomaly) bool { return e.EventID == a.EventID }); at >= 0 {
			i.Events[at].Evidence = a.Evidence
			return
		}
	}
	s.queue(item{Type: m.Type, Message: &m, Events: []alert.Anomaly{a}, IsUpdate: true})
}
