package notifier

import (
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
)

// doneKept is how many events may come between two messages of one, without its being told twice.
const doneKept = 1000

// A cooldown is one camera's.
type cooldown struct {
	// Since is the time of its last notification.
	Since time.Time `json:"since"`
	// Held counts the events since, and Last is the latest of them.
	Held int            `json:"held,omitempty"`
	Last *alert.Anomaly `json:"last,omitempty"`
}

// holds is false for a time long before, too, so that a clock which is set back holds nothing for longer.
func (c cooldown) holds(at time.Time, length time.Duration) bool {
	return at.Sub(c.Since).Abs() < length
}

func allows(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }

// picks applies the filters, but for the hours.
func (n *Notifier) picks(a alert.Anomaly) bool {
	s := n.Settings
	inZone := len(s.Zones) == 0 || slices.ContainsFunc(a.Zones, func(zone string) bool { return allows(s.Zones, zone) })
	isLabelled := len(s.Labels) == 0 || slices.ContainsFunc(a.Labels, func(label string) bool {
		return slices.Contains(s.Labels, strings.ToLower(label))
	})
	return allows(s.Cameras, a.Camera) && allows(s.Kinds, a.Reason.Kind) && inZone && isLabelled && a.Score >= s.MinScore
}

func (n *Notifier) wants(a alert.Anomaly) bool {
	s := n.Settings
	isInHours := len(s.Hours) == 0 || s.Hours.Contains(n.local(a.StartedAt, a.TimeZone))
	return !s.NoEvents && !a.Muted && n.picks(a) && isInHours
}

// noteEvent queues an event at the first of its messages that passes the filters. Its score and its zones grow.
func (n *Notifier) noteEvent(s *state, m alert.Message, stored time.Time) {
	a := m.Anomaly
	if !n.wants(*a) || slices.Contains(s.Done, a.EventID) {
		return
	}
	s.Done = append(s.Done[max(0, len(s.Done)+1-doneKept):], a.EventID)
	c := s.Cooldowns[a.Camera]
	if c.holds(m.Time, n.Settings.Cooldown) {
		s.Cooldowns[a.Camera] = cooldown{c.Since, c.Held + 1, a}
		n.Reporter.CountNotification(n.Settings.String(), "held_back")
		return
	}
	s.queue(item{
		Type: m.Type, Queued: stored, Message: &m, Events: []alert.Anomaly{*a}, Count: 1 + c.Held, HeldBack: c.Held,
	})
	s.Cooldowns[a.Camera] = cooldown{Since: m.Time}
}

// endCooldowns says how many events were held back, where no later event has said so.
func (n *Notifier) endCooldowns(s *state, now time.Time) {
	for camera, c := range s.Cooldowns {
		switch {
		case c.holds(now, n.Settings.Cooldown):
		case c.Held == 0:
			delete(s.Cooldowns, camera)
		default:
			s.queue(item{Type: summaryType, Events: []alert.Anomaly{*c.Last}, Count: c.Held, HeldBack: c.Held})
			s.Cooldowns[camera] = cooldown{Since: now}
		}
	}
}
