package dispatch

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/gravity"
)

// holdingKept is more than the events that a camera can have open.
const holdingKept = 64

// A cooldown is one camera's.
type cooldown struct {
	// Since is the time of its last notification, which was of the event By. It holds back nothing more serious.
	Since   time.Time       `json:"since"`
	By      string          `json:"by,omitempty"`
	Gravity gravity.Gravity `json:"gravity,omitzero"`
	// Held counts the events since, and Last is the latest of them.
	Held int            `json:"held,omitempty"`
	Last *alert.Anomaly `json:"last,omitempty"`
	// Holding has the latest that it has held back, each of which may yet grow more serious.
	Holding []string `json:"holding,omitempty"`
}

// holds is false for a time long before, too, so that a clock which is set back holds nothing for longer.
func (c cooldown) holds(at time.Time, length time.Duration) bool {
	return at.Sub(c.Since).Abs() < length
}

func (c cooldown) holding(a alert.Anomaly) cooldown {
	c.Held++
	c.Last, c.Holding = &a, appendLatest(c.Holding, a.EventID, holdingKept)
	return c
}

// without lets an event go, if it is being held back.
func (c cooldown) without(eventID string) cooldown {
	at := slices.Index(c.Holding, eventID)
	if at < 0 {
		return c
	}
	if at >= len(c.Holding)-c.Held { // those before have been counted in an earlier notification
		c.Held--
	}
	c.Holding = slices.Delete(c.Holding, at, at+1)
	return c
}

// restarted returns the cooldown that follows a notification of an event.
func (c cooldown) restarted(at time.Time, by alert.Anomaly) cooldown {
	return cooldown{Since: at, By: by.EventID, Gravity: gravity.Of(by), Holding: c.Holding}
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
			s.Cooldowns[camera] = c.restarted(now, *c.Last)
		}
	}
}
