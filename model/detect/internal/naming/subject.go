package naming

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
)

const (
	// A square has zoom times its subject's length, and at least leastSide pixels. If that finds nothing the
	// next is wider, since what moves may be only a hand.
	zoom, wider, leastSide = 1.5, 2, 48
	// A thing is the subject if their boxes have alike of their union in common.
	alike = 0.15
	// Each look that finds nothing halves the interest of its place, which comes back with the time constant missesFade.
	missesFade = 30 * time.Second
	// What has an event, or has just been named, comes before what is favoured times as long.
	favoured = 8
)

// What is carried must not lend its name to whoever carries it.
var carried = []string{"backpack", "handbag", "suitcase"}

// findSubjects lists what moves where the camera is armed or has an event, and the events that stand.
func (n *Namer) findSubjects(f *cue.Frame, events []event.Subject) {
	n.subjects = n.subjects[:0]
	if f.Network == nil || (f.Armed == nil && len(events) == 0) {
		return
	}
	clear(n.moving)
	for i := range f.Observations {
		n.moving[f.Observations[i].Cell] = true
	}
	for _, cells := range f.Stirring {
		n.mark(cells)
	}
	if f.Armed != nil && !slices.Contains(n.moving, true) { // someone may stir too slowly to be seen to move
		for cell, contrast := range f.Foreground {
			n.moving[cell] = contrast >= 1
		}
	}
	for _, e := range events {
		if e.Stands {
			n.subjects = append(n.subjects, e)
		} else {
			n.mark(n.grid.Covering(e.Box))
		}
	}
	n.patches.Mark(func(cell int) bool { return n.moving[cell] && !n.ignored[cell] })
	for cell := range n.moving {
		if !n.patches.Flood(cell) {
			continue
		}
		cells := n.patches.Bounds
		box := image.Rectangle{cells.Min.Mul(core.BlockSide), cells.Max.Mul(core.BlockSide)}
		isEvent := func(e event.Subject) bool { return !e.Stands && e.Box.Overlaps(box) }
		if (f.Armed != nil && n.grid.Any(f.Armed, cells)) || slices.ContainsFunc(events, isEvent) {
			n.subjects = append(n.subjects, event.Subject{Box: box})
		}
	}
}

func (n *Namer) mark(cells image.Rectangle) {
	for cell := range n.grid.Within(cells) {
		n.moving[cell] = true
	}
}

// choose returns the subject that is most worth a look, if the budget allows one. The less its interest, the
// less of the budget it may use, so that a tree in the wind leaves the rest for whoever comes.
func (n *Namer) choose(events []event.Subject) (best event.Subject, isAny bool) {
	var most float64
	for _, s := range n.subjects {
		interest := n.interest(s.Box)
		worth := interest * math.Sqrt(float64(area(s.Box)))
		hasEvent := slices.ContainsFunc(events, func(e event.Subject) bool { return e.Box.Overlaps(s.Box) })
		isNamed := slices.ContainsFunc(n.Sightings, func(seen event.Sighting) bool { return seen.IsNear(s.Box) })
		if hasEvent || isNamed {
			worth, interest = favoured*worth, math.Sqrt(interest)
		}
		if n.spent <= time.Duration(interest*float64(budget)) && worth >= most {
			best, most, isAny = s, worth, true
		}
	}
	return best, isAny
}

func (n *Namer) interest(box image.Rectangle) float64 {
	var misses float32
	cells := n.grid.Covering(box)
	for cell := range n.grid.Within(cells) {
		misses += n.misses[cell]
	}
	return math.Exp2(-float64(misses) / float64(max(area(cells), 1)))
}

// tire notes whether a look has found anything.
func (n *Namer) tire(l *look) {
	for cell := range n.grid.Within(n.grid.Covering(l.subject.Box.Inset(-core.BlockSide))) {
		n.misses[cell]++
		if l.found != nil {
			n.misses[cell] = 0
		}
	}
}

// frame returns the look at a subject.
func (n *Namer) frame(subject event.Subject, now time.Duration) look {
	next, box, size := look{subject: subject, at: now}, subject.Box, n.grid.Size()
	if n.latest.square.Overlaps(box) {
		next.isWide = n.latest.isWide == (n.latest.found != nil)
	}
	side := max(leastSide, int(zoom*float64(max(box.Dx(), box.Dy()))))
	if next.isWide {
		side *= wider
	}
	side = min(side, max(size.X, size.Y))
	corner := func(middle, length int) int { return min(max(middle-side/2, min(0, length-side)), max(0, length-side)) }
	middle := box.Min.Add(box.Max).Div(2)
	next.square = image.Rect(0, 0, side, side).Add(image.Pt(corner(middle.X, size.X), corner(middle.Y, size.Y)))
	return next
}

// isOf reports whether a thing is a look's subject, and not what that passes, such as a parked car. A
// person need only touch anything that moves: they may stir a little, or be lost among branches.
func (n *Namer) isOf(l *look, label string, box image.Rectangle) bool {
	switch {
	case !l.subject.Stands && slices.Contains(carried, label):
		return false
	case l.subject.Stands || label != event.Person:
		return overlap(box, l.subject.Box) >= alike
	}
	return box.Overlaps(l.subject.Box) ||
		slices.ContainsFunc(n.subjects, func(s event.Subject) bool { return !s.Stands && s.Box.Overlaps(box) })
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// overlap returns the share of two boxes' union that they have in common.
func overlap(a, b image.Rectangle) float32 {
	common := area(a.Intersect(b))
	return float32(common) / float32(max(area(a)+area(b)-common, 1))
}
