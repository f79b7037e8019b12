package change

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	cellSide  = core.BlockSide / 2
	maxThings = 32
	// A patch has its whole outline after shapeAfter, and is a thing if it is clearer than faint.
	shapeAfter, faint = 2500 * time.Millisecond, 0.008
	// Settles is how long it takes a thing to become part of the scene, as does the gap where one
	// was in gapSettles. Either takes a slow camera settleChecks.
	Settles, gapSettles, settleChecks = 10 * time.Minute, 30 * time.Second, 3
	// Clarity grows with a thing's size up to fullShare of the picture, and with the step across
	// its outline, less the softStep of a shadow, up to fullStep.
	fullShare, softStep, fullStep = 0.02, 0.04, 0.4
	// A large patch that is less round than ragged may be a thing with light beside it.
	ragged = 0.3
	// Light leaves a surface's texture in place, which then correlates by keptTexture, and
	// a thing hides it.
	hiddenTexture, keptTexture = 0.4, 0.8
)

// patches is the workspace in which connected pixels are found.
type patches struct {
	// members lists the pixels of the latest patch, and found marks those of all so far.
	members []int32
	found   []bool
}

func newPatches(size image.Point) patches {
	return patches{members: make([]int32, 0, size.X*size.Y), found: make([]bool, size.X*size.Y)}
}

// findThings measures each patch, and makes part of the scene those that are only light, or old.
func (w *Watcher) findThings(age time.Duration) {
	clear(w.found)
	var clutter float32
	for i := 0; i < len(w.stays); i++ {
		if w.stays[i] == 0 || w.found[i] {
			continue
		}
		s := w.flood(i)
		if s.roundness() < ragged && float32(s.solid) > fullShare/4*float32(len(w.stays)) && w.trim() {
			i--
			continue
		}
		t := s.thing(len(w.stays))
		clutter += t.Clarity
		if t.Gone {
			t.Before = age - t.Stay - w.settledAt()
		}
		settles := Settles
		if t.Gone {
			settles = gapSettles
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

// settledAt returns the mean age at which the latest patch's cells came to be as they were.
func (w *Watcher) settledAt() time.Duration {
	var seconds float64
	for _, i := range w.members {
		seconds += w.settled[w.cell(int(i))].Seconds()
	}
	return time.Duration(seconds / float64(len(w.members)) * float64(time.Second))
}

// settle makes the latest patch part of the scene, as of some age.
func (w *Watcher) settle(age time.Duration) {
	for _, i := range w.members {
		w.absorb(int(i))
		w.settled[w.cell(int(i))] = age
	}
}

// trim drops the pixels of the latest patch that are new and weak, so that the rest can be found
// again. It reports whether there were any.
func (w *Watcher) trim() (trimmed bool) {
	for _, i := range w.members {
		if scalar.Abs(w.picture[i]-w.reference[i]) < 2*changed && w.stays[i] <= float32(w.waited.Seconds()) {
			w.stays[i], trimmed = 0, true
		}
	}
	for _, i := range w.members {
		w.found[i] = !trimmed
	}
	return trimmed
}

// peel absorbs the latest patch, which is only light as a whole. If part of it is twice as old
// as the rest, that stays: it may be a thing on which the light has fallen.
func (w *Watcher) peel(longest float32) {
	mixed := slices.ContainsFunc(w.members, func(i int32) bool { return w.stays[i] <= longest/2 })
	for _, i := range w.members {
		if !mixed || w.stays[i] <= longest/2 {
			w.absorb(int(i))
		}
	}
}

// A shape holds sums over a patch.
type shape struct {
	bounds image.Rectangle
	// solid counts the pixels that have the patch on all sides.
	pixels, solid int
	// stays is the sum of their stays, and longest the most.
	stays, longest float32
	// Its outline has so many edges. Across them the change makes steps, and the picture is
	// steeper than the reference.
	edges          int
	steps, steeper float32
	// These are the products of the steps within it, in the picture and in the reference.
	now, before, both float32
}

// flood finds and measures the patch that a pixel is of.
func (w *Watcher) flood(from int) (s shape) {
	whole := image.Rectangle{Max: w.size}
	w.members, w.found[from] = append(w.members[:0], int32(from)), true
	for next := 0; next < len(w.members); next++ {
		i := int(w.members[next])
		at, sides := image.Pt(i%w.size.X, i/w.size.X), 0
		var now, before, both float32
		for _, step := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			j := i + step.Y*w.size.X + step.X
			if !at.Add(step).In(whole) || w.stays[j] == 0 {
				w.measureEdge(&s, at, step)
				continue
			}
			if !w.found[j] {
				w.members, w.found[j] = append(w.members, int32(j)), true
			}
			a, b := w.picture[j]-w.picture[i], w.reference[j]-w.reference[i]
			now, before, both = now+a*a, before+b*b, both+a*b
			sides++
		}
		s.bounds = s.bounds.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
		s.pixels++
		s.stays += w.stays[i]
		s.longest = max(s.longest, w.stays[i])
		if sides == 4 {
			s.solid++
			s.now, s.before, s.both = s.now+now, s.before+before, s.both+both
		}
	}
	return s
}

// measureEdge compares the pixels on either side of the edge that a step crosses. They are
// three apart, since a lens blurs an outline.
func (w *Watcher) measureEdge(s *shape, at, step image.Point) {
	s.edges++
	inner, outer := at.Sub(step), at.Add(step.Mul(2))
	if whole := (image.Rectangle{Max: w.size}); !inner.In(whole) || !outer.In(whole) {
		return
	}
	i, j := inner.Y*w.size.X+inner.X, outer.Y*w.size.X+outer.X
	now, before := w.picture[i]-w.picture[j], w.reference[i]-w.reference[j]
	s.steps += scalar.Clamp(scalar.Abs(now-before)-softStep, 0, fullStep)
	s.steeper += scalar.Abs(now) - scalar.Abs(before)
}

// thing describes a patch of a picture of so many pixels.
func (s shape) thing(pixels int) Thing {
	outline := s.steps / float32(s.edges)
	hidden := scalar.Ramp(s.both/(scalar.Sqrt(s.now*s.before)+scalar.Negligible), keptTexture, hiddenTexture)
	size := min(1, scalar.Sqrt(float32(s.solid)/(fullShare*float32(pixels))))
	// A thing comes all at once, where someone who sits shifts about.
	stay := s.stays / float32(s.pixels)
	whole := stay * stay / (s.longest * s.longest)
	return Thing{
		Cells:   image.Rectangle{s.bounds.Min.Div(cellSide), s.bounds.Max.Add(image.Pt(cellSide-1, cellSide-1)).Div(cellSide)},
		Clarity: outline * s.roundness() * hidden * size * whole, Gone: s.steeper < 0,
		Stay: time.Duration(float64(stay) * float64(time.Second)),
	}
}

// roundness is 1 for a square. Patches of light and of leaves are ragged, and fill little of their bounds.
func (s shape) roundness() float32 {
	compact := 4 * scalar.Sqrt(float32(s.pixels)) / float32(s.edges)
	return compact * float32(s.pixels) / float32(s.bounds.Dx()*s.bounds.Dy())
}
