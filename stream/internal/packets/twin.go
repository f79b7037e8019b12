package packets

import (
	"context"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/internal/async"
)

// Reach is how far a stream may run ahead of or behind the one that it stands for.
const Reach = 5 * time.Second

// A Twin is a second stream of the same view.
type Twin struct {
	// Lag is how far it runs behind the first, by the camera's own times. It is 0 if those are missing or absurd.
	Lag time.Duration
}

// StandingFor returns the cursor as one for a frame of another stream, which has arrived with it.
func (c Cursor) StandingFor(other Cursor) Cursor {
	c.twin = new(Twin)
	if lag := other.filmed.Sub(c.filmed); lag.Abs() <= Reach {
		c.twin.Lag = lag
	}
	return c
}

// Frame returns the packets from which the cursor's frame is decoded, or for a twin those that it is sought among.
func (c Cursor) Frame() *Excerpt {
	if c.twin != nil {
		return c.Excerpt(Reach)
	}
	return c.Excerpt(0)
}

// Clone returns a copy, which another goroutine may add to.
func (e *Excerpt) Clone() *Excerpt {
	clone := *e
	clone.Packets = slices.Clone(e.Packets)
	return &clone
}

// CatchUp adds the packets that have come since, up to a time after its end. It reports whether more may.
func (e *Excerpt) CatchUp(after time.Duration) (lacksSome bool) {
	r := e.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	at, isKept := r.find(e.Packets[len(e.Packets)-1].Serial)
	for ; isKept && r.packets[at].Time < e.end+after && e.Bytes < 2*KeptBytes-(2<<20); at++ {
		if at+1 == len(r.packets) || !r.packets[at+1].Timed {
			return true
		}
		e.add(r.packets[at+1])
	}
	return false
}

// Await is CatchUp, but waits for the packets for as long as they keep coming.
func (e *Excerpt) Await(ctx context.Context, after time.Duration) {
	const pause, patience = 50 * time.Millisecond, 1500 * time.Millisecond
	for had, grew := 0, time.Now(); e.CatchUp(after) && time.Since(grew) < patience && async.Sleep(ctx, pause) == nil; {
		if len(e.Packets) > had {
			had, grew = len(e.Packets), time.Now()
		}
	}
}

// Between returns the part that shows the frames between two times, counted from its end.
func (e *Excerpt) Between(from, to time.Duration) *Excerpt {
	first, last := 0, 0
	for i, p := range e.Packets {
		if p.Key && p.Timed && p.Time <= e.end+from {
			first = i
		}
		if p.Time <= e.end+to {
			last = i
		}
	}
	return &Excerpt{Format: e.Format, Packets: e.Packets[first : last+1], Hidden: e.end + from - e.Packets[first].Time}
}

// Length returns the time from the first frame that is shown to the last that it must have.
func (e *Excerpt) Length() time.Duration { return e.end - e.start }
