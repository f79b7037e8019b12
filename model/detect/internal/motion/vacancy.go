package motion

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
)

const (
	// leastVacant is how much footage shows that a place is empty, outside a warm-up.
	leastVacant = 30 * time.Second
	// A place is in use once it has had usedVisits within about a day, or usedMovement
	// within about an hour.
	usedVisits, usedMovement = 2.5, 2 * time.Minute
	// visitGap is the least time between two visits.
	visitGap = 10 * time.Second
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
			Traffic: everywhere(0), Presence: everywhere(1), Stay: everywhere(1), Heading: make([]float32, flow.Headings*cells),
		},
		Atoms: f.method.Descriptor.firstAtoms(), Eta: vacantEta, Lambda: vacantLambda,
		Tail: rarity.Tail{Start: typicalStart, Scale: typicalScale}, Trusted: fingerprint(trusted), Vacant: true,
	}
	b.Places.allow(f.grid, slices.Concat(segments, trusted))
	return b
}

// A usage tells when a vacant place has come into use. Until then its visitors are
// anomalies, and nothing is learned from them. Its field names are stored.
type usage struct {
	// Visits and Movement, in seconds, are counts that fade.
	Visits, Movement float64
	// Quiet is the time since the last visit.
	Quiet time.Duration
	InUse bool
}

// observe takes in a frame in which something may move, and an event may be open.
func (u *usage) observe(moving, visited bool, elapsed time.Duration) {
	u.Visits *= 1 - elapsed.Hours()/24
	u.Movement *= 1 - elapsed.Hours()
	u.Quiet += elapsed
	if moving {
		u.Movement += elapsed.Seconds()
	}
	if visited {
		if u.Quiet >= visitGap || u.Visits == 0 {
			u.Visits++
		}
		u.Quiet = 0
	}
	u.InUse = u.Visits >= usedVisits || u.Movement >= usedMovement.Seconds()
}
