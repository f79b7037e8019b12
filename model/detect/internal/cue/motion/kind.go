package motion

import (
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// A component is of a kind in full within the first of each pair, and not at all from the second.
const (
	// Sizes are compared by their ratio.
	likeLarger, tooLarge  = 1.25, 1.9
	likeSmaller, tooSmall = 0.6, 0.45
	// Speeds are compared by the logarithm of their ratio.
	likeFaster, tooFast = 0.25, 0.55
	// Shapes are compared by the difference in their shares of level edges.
	likeShape, otherShape = 0.08, 0.14
)

// A kind is what one trusted event was like, as a whole. Its field names are stored.
type kind struct {
	// Size and Flatness are typical of its frames, and Largest and Speed near their highest.
	Size, Largest, Speed, Flatness float32
}

// kindOf sums up the largest component of each of an event's frames.
func kindOf(frames []component) kind {
	if slices.ContainsFunc(frames, func(c component) bool { return !c.cutOff }) {
		frames = slices.DeleteFunc(frames, func(c component) bool { return c.cutOff })
	}
	var sizes, speeds, flatnesses []float32
	for _, c := range frames {
		sizes = append(sizes, c.size)
		speeds = append(speeds, c.speed/c.size)
		flatnesses = append(flatnesses, c.flatness/c.size)
	}
	return kind{
		Size: core.Quantile(sizes, 0.5), Largest: core.Quantile(sizes, 0.9),
		Speed: core.Quantile(speeds, 0.9), Flatness: core.Quantile(flatnesses, 0.5),
	}
}

// likeness says how far a component is of the kind, from 0 to 1.
func (k kind) likeness(c component) float32 {
	like := min(scalar.Ramp(c.size/k.Largest, tooLarge, likeLarger),
		scalar.Ramp(c.speed/c.size-k.Speed, tooFast, likeFaster))
	if c.cutOff {
		return like
	}
	shape := scalar.Abs(c.flatness/c.size - k.Flatness)
	return min(like, scalar.Ramp(c.size/k.Size, tooSmall, likeSmaller), scalar.Ramp(shape, otherShape, likeShape))
}

func (k kind) valid() bool {
	return core.Finite([]float32{k.Size, k.Largest, k.Speed, k.Flatness}) && min(k.Size, k.Largest) > 0
}
