package motion

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

const (
	// leastVacant is how much footage shows that a place is empty, outside a warm-up.
	leastVacant = 30 * time.Second
	// A place is in use once it has shown usedSegments of movement, with no pause of a day.
	usedSegments, usedPause = 10, 24 * time.Hour
	// vacantEta and vacantLambda are about what a fit to people walking gives.
	vacantEta, vacantLambda = 0.07, 0.2
)

// vacant returns the baseline of a place where next to nothing has moved. Any
// movement is out of place there, but for where some was seen or trusted.
func (f fitter) vacant(segments, trusted []*flow.Segment) *Baseline {
	cells := f.grid.Cells()
	everywhere := func(x float32) []float32 { return slices.Repeat([]float32{x}, cells) }
	const beyondAny = 10 // as a logarithm, so that nothing is too fast or too large
	unbounded := spreadMap{Mean: everywhere(beyondAny), Spread: everywhere(1)}
	b := &Baseline{
		Places: places{
			Speed: unbounded, Bulk: unbounded, Flatness: unbounded,
			Traffic: everywhere(0), Presence: everywhere(1), Heading: make([]float32, flow.Headings*cells),
		},
		Atoms: f.method.Descriptor.firstAtoms(), Eta: vacantEta, Lambda: vacantLambda,
		Tail: tail{Start: typicalStart, Scale: typicalScale}, Trusted: fingerprint(trusted), Vacant: true,
	}
	b.Places.allow(f.grid, slices.Concat(segments, trusted))
	return b
}

// awaitUse takes in a frame of a vacant place, and reports whether that is now in use. Until
// then its visitors are anomalies.
func (l *learner) awaitUse(m flow.Frame) bool {
	l.quiet += m.Elapsed
	if len(m.Observations) > 0 {
		l.quiet = 0
	}
	if l.quiet > usedPause {
		l.sample.segments = l.sample.segments[:0]
	}
	return len(l.sample.segments) >= usedSegments && size(l.sample.segments) >= leastObservations
}
