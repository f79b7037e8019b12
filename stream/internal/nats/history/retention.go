package history

import (
	"cmp"
	"errors"
	"time"
)

// Retention bounds the evidence that is kept. The oldest goes first.
type Retention struct {
	Age time.Duration
	MiB int64
}

// DefaultRetention is what a zero [Retention] stands for.
func DefaultRetention() Retention { return Retention{7 * 24 * time.Hour, 2048} }

// Validate reports why r would not keep even one event.
func (r Retention) Validate() error {
	if r.Age < time.Minute || r.MiB < 4 || r.MiB > 1<<20 {
		return errors.New("evidence must be kept for at least 1m, in 4 MiB to 1 TiB")
	}
	return nil
}

func (r Retention) orDefault() Retention { return cmp.Or(r, DefaultRetention()) }

func (r Retention) bytes() int64 { return r.orDefault().MiB << 20 }

// quarter is the retention of near misses, and of examples.
func (r Retention) quarter() Retention {
	return Retention{r.orDefault().Age, max(r.orDefault().MiB/4, 4)}
}

// AllBytes returns the room that all the buckets may take together.
func (r Retention) AllBytes() int64 { return 3*r.bytes() + 2*r.quarter().bytes() }

// An expiry says what is too old, whatever steps the wall clock takes while it runs.
type expiry struct {
	// readings are of the wall clock, each with the steady time at which it was taken. Only the
	// first may be older than the age.
	readings []reading
}

type reading struct{ wall, steady time.Time }

// cutoff takes the wall clock's time, and returns the stamp before which things have expired. That is
// what the clock said an age ago, so a step forward counts only once it has stood for so long.
func (e *expiry) cutoff(wall time.Time, age time.Duration) time.Time {
	now := reading{wall.Round(0), time.Now()}
	if last := len(e.readings) - 1; last < 0 || now.steady.Sub(e.readings[last].steady) >= age/1000 {
		e.readings = append(e.readings, now)
	}
	for len(e.readings) > 1 && now.steady.Sub(e.readings[1].steady) >= age {
		e.readings = e.readings[1:]
	}
	first := e.readings[0]
	unstepped := first.wall.Add(now.steady.Sub(first.steady))
	if now.wall.Before(unstepped) {
		return now.wall.Add(-age)
	}
	return unstepped.Add(-age)
}
