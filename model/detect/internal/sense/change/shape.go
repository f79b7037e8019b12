package change

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/patch"
)

const (
	// Clarity grows with a thing's size up to fullShare of the picture, and with the step across
	// its outline, less the softStep of a shadow, up to fullStep.
	fullShare, softStep, fullStep = 0.05, 0.04, 0.6
	// Light leaves a surface's texture in place, which then correlates by keptTexture, and
	// a thing hides it.
	hiddenTexture, keptTexture = 0.4, 0.8
)

// A shape holds sums over a patch.
type shape struct {
	bounds image.Rectangle
	// Of its pixels, solid have the patch on all sides, and the rest have perimeter open ones.
	pixels, solid, perimeter int
	// stays is the sum over those that have changed, and longest the most.
	changed        int
	stays, longest float32
	// Across its outline the change makes steps, and the picture is steeper than the reference.
	steps, steeper float32
	// These are the products of the steps within it, in the picture and in the reference.
	now, before, both float32
}

// measure returns the shape of the latest patch.
func (w *Watcher) measure(slow bool) shape {
	s := shape{bounds: w.patches.Bounds, pixels: len(w.patches.Members)}
	for _, i := range w.patches.Members {
		if w.stays[i] > 0 {
			s.changed++
			s.stays += w.stays[i]
			s.longest = max(s.longest, w.stays[i])
		}
		w.measureTexture(&s, i)
	}
	for at, out := range w.patches.Outline {
		w.measureEdge(&s, at, out, slow)
	}
	return s
}

func (w *Watcher) measureTexture(s *shape, i int32) {
	at, open := w.patches.Locate(i), 0
	for _, step := range patch.Steps {
		if !w.patches.Has(at.Add(step)) {
			open++
		}
	}
	s.perimeter += open
	if open > 0 {
		return
	}
	s.solid++
	for _, step := range patch.Steps {
		j, _ := w.patches.Index(at.Add(step))
		now, before := w.picture[j]-w.picture[i], w.reference[j]-w.reference[i]
		s.now += now * now
		s.before += before * before
		s.both += now * before
	}
}

// measureEdge compares the pixels on either side of the edge that a step crosses. They are
// three apart, since a lens blurs an outline.
func (w *Watcher) measureEdge(s *shape, at, out image.Point, slow bool) {
	inner, hasInner := w.patches.Index(at.Sub(out))
	outer, hasOuter := w.patches.Index(at.Add(out.Mul(2)))
	if !hasInner || !hasOuter {
		return
	}
	now, before := w.picture[inner]-w.picture[outer], w.reference[inner]-w.reference[outer]
	step := scalar.Abs(now - before)
	if !slow {
		// Someone who passes lends an edge for one picture.
		step = min(step, scalar.Abs(w.last[inner]-w.last[outer]-before))
	}
	s.steps += scalar.Clamp(step-softStep, 0, fullStep)
	// Counted in the direction of the change, the ground's own steps cancel round the outline.
	if now > before {
		s.steeper += now + before
	} else {
		s.steeper -= now + before
	}
}

// thing describes a patch of a picture of so many pixels.
func (s shape) thing(pixels int) Thing {
	outline := s.steps / float32(2*(s.bounds.Dx()+s.bounds.Dy()))
	hidden := scalar.Ramp(s.both/(scalar.Sqrt(s.now*s.before)+scalar.Negligible), keptTexture, hiddenTexture)
	// A thing comes all at once, where someone who sits shifts about.
	stay := s.stays / float32(max(s.changed, 1))
	whole := stay / (s.longest + scalar.Negligible)
	return Thing{
		Cells: image.Rectangle{
			s.bounds.Min.Div(cellSide), s.bounds.Max.Add(image.Pt(cellSide-1, cellSide-1)).Div(cellSide),
		},
		Clarity: outline * s.roundness() * hidden * s.size(pixels) * whole * whole * whole, Gone: s.steeper < 0,
		Stay: time.Duration(float64(stay) * float64(time.Second)),
	}
}

// size grows to 1 with a patch's width, in a picture of so many pixels.
func (s shape) size(pixels int) float32 {
	return min(1, scalar.Sqrt(float32(s.solid)/(fullShare*float32(pixels))))
}

// roundness is 1 for a square. Patches of light and of leaves are ragged, and fill little of their bounds.
func (s shape) roundness() float32 {
	compact := 4 * scalar.Sqrt(float32(s.pixels)) / float32(s.perimeter)
	fill := float32(s.pixels) / float32(s.bounds.Dx()*s.bounds.Dy())
	return compact * fill * fill
}
