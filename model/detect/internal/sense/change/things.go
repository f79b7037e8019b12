package change

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	maxThings = 32
	// A patch has its whole outline after shapeAfter, and is a thing if it is clearer than faint.
	shapeAfter, faint = 2500 * time.Millisecond, 0.008
	// Settles is how long it takes a thing to become part of the scene, as does the gap where one
	// was in gapSettles. Either takes a slow camera settleChecks.
	Settles, gapSettles, settleChecks = 10 * time.Minute, 30 * time.Second, 3
	// A large patch that is less round than ragged may be a thing with light beside it.
	ragged = 0.25
)

// findThings measures each patch, and makes part of the scene those that are only light, or old.
func (w *Watcher) findThings(age time.Duration, slow bool, waits []time.Duration) {
	w.patches.MarkClosed(w.stays, 1+w.size.X/100)
	var clutter float32
	for i := w.patches.Next(0); i >= 0; i = w.patches.Next(i) {
		w.patches.Flood(i)
		s := w.measure(slow)
		if s.roundness() < ragged && s.size(len(w.stays)) > 1.0/3 && w.trim() {
			continue
		}
		t := s.thing(len(w.stays))
		if slow {
			w.holdToFirstSight(&t)
		}
		clutter += t.Clarity
		settles := Settles
		if middle := t.Cells.Min.Add(t.Cells.Max).Div(2); waits != nil {
			settles = max(Settles, waits[middle.Y*w.grid.Cols+middle.X]+max(gapSettles, settleChecks*w.waited))
		}
		if t.Gone {
			settles, t.Before = gapSettles, age-t.Stay-w.settledAt()
		}
		switch {
		case t.Stay < shapeAfter && t.Clarity < faint:
		case t.Clarity < faint:
			w.peel(s.longest)
		case t.Stay > max(settles, settleChecks*w.waited):
			w.settle(age - t.Stay)
		default:
			w.add(t)
		}
	}
	// Weather is everywhere, and a thing is somewhere.
	for i := range w.things {
		t := &w.things[i]
		t.Clarity *= 2 * t.Clarity / (t.Clarity + clutter)
	}
}

// holdToFirstSight keeps a removal from growing clearer than it was at first. The reference stands
// still under a patch while the light goes on changing round it, and so gains an outline.
func (w *Watcher) holdToFirstSight(t *Thing) {
	missing := -t.Clarity
	if t.Gone {
		missing = t.Clarity
	}
	var sum, count float32
	for _, i := range w.patches.Members {
		if w.stays[i] == 0 {
			continue
		}
		if w.isFresh(i) {
			w.firstMissing[i] = missing
		}
		sum += w.firstMissing[i]
		count++
	}
	if t.Gone {
		t.Clarity = min(t.Clarity, max(0, sum/max(count, 1)))
	}
}

func (w *Watcher) hasChanged(pixel int) bool { return w.stays[pixel] > 0 }

// isFresh reports whether a pixel had not changed at the last check.
func (w *Watcher) isFresh(pixel int32) bool { return w.stays[pixel] <= float32(w.waited.Seconds()) }

// settledAt returns the mean age at which the latest patch's cells came to be as they were.
func (w *Watcher) settledAt() time.Duration {
	var seconds float64
	for _, i := range w.patches.Members {
		seconds += w.settled[w.cell(int(i))].Seconds()
	}
	return time.Duration(seconds / float64(len(w.patches.Members)) * float64(time.Second))
}

// settle makes the latest patch part of the scene, as of some age.
func (w *Watcher) settle(age time.Duration) {
	for _, i := range w.patches.Members {
		w.absorb(int(i))
		w.settled[w.cell(int(i))] = age
	}
}

// trim drops the pixels of the latest patch that are new and weak, so that the rest can be found
// again. It reports whether there were any.
func (w *Watcher) trim() (trimmed bool) {
	for _, i := range w.patches.Members {
		if w.stays[i] > 0 && w.isFresh(i) && scalar.Abs(w.picture[i]-w.reference[i]) < 2*changed {
			w.stays[i], trimmed = 0, true
		}
	}
	if trimmed {
		w.patches.Release(w.hasChanged)
	}
	return trimmed
}

// peel absorbs the latest patch, which is only light as a whole. If part of it is twice as old
// as the rest, that stays: it may be a thing on which the light has fallen.
func (w *Watcher) peel(longest float32) {
	mixed := slices.ContainsFunc(w.patches.Members, func(i int32) bool {
		return w.stays[i] > 0 && w.stays[i] <= longest/2
	})
	for _, i := range w.patches.Members {
		if !mixed || w.stays[i] <= longest/2 {
			w.absorb(int(i))
		}
	}
}
