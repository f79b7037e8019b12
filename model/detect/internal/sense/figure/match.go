package figure

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// Nothing goes further than topSpeed times its size in a second, or longestLeap times it between two pictures.
	topSpeed, longestLeap = 10, 1.5
	// A shape is looked for within searchRadius pixels of where it is expected. It keeps its
	// velocity for steadyFor.
	searchRadius, steadyFor = 3, 300 * time.Millisecond
	// A shape is found with leastLikeness, and with more if it has few points: significance
	// times what chance would give.
	leastLikeness, significance = 0.25, 2.6
	// It has moved only if it is more like by leftBy than where it was, for each searchRadius of the way.
	leftBy = 0.13
	// A body of largeMass changes its shape as it goes. Under looseLikeness, its centre says where to.
	largeMass, looseLikeness = 100, 0.3
)

// A match is where a track's shape has gone, and how like it is there. The zero value is nowhere.
type match struct {
	step     image.Point
	likeness float32
}

func length(v image.Point) float32 { return scalar.Sqrt(float32(v.X*v.X + v.Y*v.Y)) }

// likeness returns how much of a shape's detail the picture has a step away, up to 1.
func (p *picture) likeness(s *shape, step image.Point) (sum float32) {
	for _, point := range s.points[:s.count] {
		if x, y := int(point.x)+step.X, int(point.y)+step.Y; uint(x) < uint(p.size.X) && uint(y) < uint(p.size.Y) {
			sum += scalar.Clamp(p.detail[y*p.size.X+x]*point.inverse, -1, 1)
		}
	}
	return sum / float32(s.count)
}

// isFound reports whether a match is more than chance, which does better the further it looks.
func (s *shape) isFound(m match) bool {
	chance := min(1, 0.5+length(m.step)/(2*searchRadius)) / scalar.Sqrt(float32(s.count))
	return m.likeness > max(leastLikeness, significance*chance)
}

// search returns the best of a match and those about a guess, which put a shape on a box.
func (p *picture) search(s *shape, guess image.Point, box image.Rectangle, best match) match {
	for dy := -searchRadius; dy <= searchRadius; dy++ {
		for dx := -searchRadius; dx <= searchRadius; dx++ {
			step := guess.Add(image.Pt(dx, dy))
			if !s.box.Add(step).Overlaps(box) {
				continue
			}
			if likeness := p.likeness(s, step); likeness > best.likeness {
				best = match{step, likeness}
			}
		}
	}
	return best
}

// match returns how a track would have come to be a sighting, and whether it can have.
func (w *level) match(t *track, s *sighting) (_ match, possible bool) {
	shift, overlaps := s.shape.centre.Sub(t.shape.centre), t.box.Overlaps(s.box)
	leap := min(topSpeed*seconds(w.elapsed), longestLeap) * min(sizeOf(t.box), sizeOf(s.box))
	if length(shift) > leap && !overlaps {
		return match{}, false
	}
	best := w.picture.search(&t.shape, t.last.step, s.box, match{})
	isLarge := t.shape.mass > largeMass
	if t.last.likeness == 0 || w.age-t.seen >= steadyFor || (isLarge && t.last.step != image.Point{}) {
		best = w.picture.search(&t.shape, shift, s.box, best)
	}

	still := match{likeness: w.picture.likeness(&t.shape, image.Point{})}
	switch {
	case t.shape.isFound(still) && best.likeness < still.likeness+leftBy*max(1, length(best.step)/searchRadius):
		best = still
		if !overlaps {
			return match{}, false
		}
	case !t.shape.isFound(best):
		best = match{}
	}
	if max(best.likeness, still.likeness) < looseLikeness && isLarge && s.mass > largeMass &&
		length(shift) > searchRadius {
		best = match{shift, looseLikeness}
	}
	return best, overlaps || best.likeness > 0
}
