package health

import (
	"image"
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// A view is looked for up to a share of the picture from its place, and has been moved from movedShare.
	slipReach, movedShare = 0.3, 0.05
	// It is found where it correlates by foundMatch, and by clearerBy more than in its own place.
	foundMatch, clearerBy = 0.3, 0.05
)

// A slipMeter finds how far a view has slid across the picture. Long lines and bare walls look
// much the same after that, so the other tests pass it.
type slipMeter struct {
	// squares counts the columns and rows of a signature. The other two are workspace.
	squares         image.Point
	latest, earlier Signature
}

func newSlipMeter(grid core.Grid) slipMeter {
	return slipMeter{grid.Size().Div(squareSide), newSignature(grid), newSignature(grid)}
}

// measure returns how many squares a picture lies from an earlier one, or zero if that is in doubt.
func (m *slipMeter) measure(latest, earlier Signature) (slip image.Point) {
	standardise(m.latest, latest)
	standardise(m.earlier, earlier)
	inPlace := m.correlation(image.Point{})
	isRival := func(slip image.Point) bool { return m.correlation(slip) > inPlace-clearerBy }
	if !slices.ContainsFunc([]image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}, isRival) {
		return slip // as nearly always, which spares the search
	}
	best := max(inPlace+clearerBy, foundMatch)
	across, down := int(slipReach*float64(m.squares.X)), int(slipReach*float64(m.squares.Y))
	for y := -down; y <= down; y++ {
		for x := -across; x <= across; x++ {
			if match := m.correlation(image.Pt(x, y)); match > best {
				best, slip = match, image.Pt(x, y)
			}
		}
	}
	return slip
}

// isFar reports whether masks and zones would cover the wrong places after a slip.
func (m *slipMeter) isFar(slip image.Point) bool {
	return math.Hypot(float64(slip.X), float64(slip.Y)) >= max(2, movedShare*float64(max(m.squares.X, m.squares.Y)))
}

// correlation leaves out what has slipped off the picture, so a far slip must fit the rest well.
func (m *slipMeter) correlation(slip image.Point) (sum float32) {
	whole := image.Rectangle{Max: m.squares}
	shared := whole.Intersect(whole.Add(slip))
	for y := shared.Min.Y; y < shared.Max.Y; y++ {
		start := y*m.squares.X + shared.Min.X
		from := start - slip.Y*m.squares.X - slip.X
		sum += core.Dot(m.latest[2*start:][:2*shared.Dx()], m.earlier[2*from:][:2*shared.Dx()])
	}
	return sum
}

// standardise takes off a signature's mean orientation, and gives it a length of 1.
func standardise(to, from Signature) {
	var mean [2]float32
	for i, x := range from {
		mean[i%2] += 2 * x / float32(len(from))
	}
	for i, x := range from {
		to[i] = x - mean[i%2]
	}
	core.Scale(to, 1/(core.Norm(to)+scalar.Negligible))
}
