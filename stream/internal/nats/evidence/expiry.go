package evidence

import (
	"cmp"
	"context"
	"time"
)

// An Expiry says which evidence is too old, whatever steps the wall clock takes while it runs.
type Expiry struct {
	age time.Duration
	// readings are of the wall clock, each with the steady time at which it was taken. Only the
	// first may be older than age.
	readings []reading
}

type reading struct{ wall, steady time.Time }

// NewExpiry returns that of a retention.
func NewExpiry(r Retention) *Expiry { return &Expiry{age: cmp.Or(r, DefaultRetention()).Age} }

// Period returns how often to ask for the cutoff.
func (e *Expiry) Period() time.Duration { return min(e.age/20, 10*time.Minute) }

// Cutoff takes the wall clock's time, and returns the stamp before which evidence has expired. That is
// what the clock said an age ago, so a step forward counts only once it has stood for so long.
func (e *Expiry) Cutoff(wall time.Time) time.Time {
	now := reading{wall.Round(0), time.Now()}
	e.readings = append(e.readings, now)
	for len(e.readings) > 1 && now.steady.Sub(e.readings[1].steady) >= e.age {
		e.readings = e.readings[1:]
	}
	first := e.readings[0]
	unstepped := first.wall.Add(now.steady.Sub(first.steady))
	if now.wall.Before(unstepped) {
		return now.wall.Add(-e.age)
	}
	return unstepped.Add(-e.age)
}

// Expire removes what was stored before a time.
func (w *Writer) Expire(ctx context.Context, before time.Time) error {
	if err := w.Open(ctx); err != nil {
		return err
	}
	return w.bucket.RemoveBefore(ctx, before)
}
