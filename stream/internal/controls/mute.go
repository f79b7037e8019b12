package controls

import (
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/gravity"
)

// A mute that was pressed on an event covers nothing more serious than that, and any other nothing that is armed.
type mute struct {
	MutedUntil time.Time        `json:"muted_until,omitzero"`
	MutedLike  *gravity.Gravity `json:"muted_like,omitempty"`
}

func (m mute) covers(a alert.Anomaly, now time.Time) bool {
	switch {
	case !isRunning(m.MutedUntil, now):
		return false
	case m.MutedLike != nil:
		return !gravity.Of(a).Exceeds(*m.MutedLike)
	}
	return !gravity.IsArmed(a)
}

func (m mute) describe() string {
	switch {
	case m.MutedLike == nil:
		return "It records, but notifies only of what is armed."
	case m.MutedLike.Animal:
		return "It records, but notifies only of what is not a small animal, or is much larger."
	case m.MutedLike.Armed:
		return "It records, but notifies only of something armed that is much larger than what was muted."
	}
	return "It records, but notifies only of what is armed, or much larger or rarer than what was muted."
}

// lastingMute returns the one that ends last.
func (o overrides) lastingMute() mute {
	if o.LongerMute.MutedUntil.After(o.MutedUntil) {
		return o.LongerMute
	}
	return o.mute
}

// muted returns the overrides with a new mute. One that was pressed on an event cuts no longer one short.
func (o overrides) muted(next mute, now time.Time) overrides {
	longer := o.lastingMute()
	if next.MutedLike == nil || !next.MutedUntil.After(now) || !longer.MutedUntil.After(next.MutedUntil) {
		longer = mute{}
	}
	o.mute, o.LongerMute = next, longer
	return o
}

// Mutes reports whether nobody is to be notified of an event.
func (c *Controller) Mutes(a alert.Anomaly) bool {
	state := c.state.Load()
	if state == nil {
		return false
	}
	o, now := state.overrides, c.Now()
	return (o.mutesAnimals() && a.IsSmallAnimal()) || o.covers(a, now) || o.LongerMute.covers(a, now)
}
