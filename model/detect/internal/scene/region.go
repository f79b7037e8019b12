package scene

import (
	"image"
	"math"
	"time"
)

const (
	// maxAtoms bounds a region's dictionary.
	maxAtoms = 256
	// A look is coded with nonZeros of the shortlisted atoms that are nearest to it.
	// Light adds up, so a few atoms also explain mixtures of their lights.
	nonZeros, shortlisted = 3, 12

	// Looks are compared by distance. One within sameLook of an atom is that
	// atom's. A change of less than noticeable is not worth coding again.
	sameLook, noticeable = 0.25, 0.05
	// A tile that changes by sudden between two samples has not changed by the sun's moving.
	sudden = 0.3

	// New atoms come at most once in atomPeriod, and of a look that holds still,
	// unless there has been none for settledAfter.
	atomPeriod = 20 * time.Second
	// flagLead is how long before an event its look may have appeared.
	flagLead = time.Minute
)

// A region is a square of the thumbnail, with the dictionary of how it has looked.
type region struct {
	corner image.Point
	masked [regionPixels]bool
	// looks and energies are those of the atoms.
	atoms    []atom
	looks    []look
	energies []float32
	patches  []patch
	added    time.Duration
	// trusted holds the patches that were marked normal.
	trusted []patch

	// pixels and look are of the latest sample, and previous is the look before.
	pixels         patch
	look, previous look
	// disturbed says that there has been a sudden change since the look was last explained.
	disturbed bool

	// coded is the look that was last coded, with its residual and its distances from each atom.
	coded, residual look
	distances       []float32
	explaining      int
}

func newRegion(corner image.Point) *region {
	return &region{
		corner: corner, atoms: make([]atom, 0, maxAtoms), looks: make([]look, maxAtoms), energies: make([]float32, maxAtoms),
		patches: make([]patch, maxAtoms), distances: make([]float32, maxAtoms), explaining: -1,
	}
}

// remask works the atoms' looks out again, for the thumbnail's mask.
func (r *region) remask(t *thumbnail) {
	crop(&r.masked, t.masked, t.size.X, r.corner)
	for i := range r.atoms {
		r.store(i, (*patch)(r.atoms[i].Pixels))
	}
}

func (r *region) store(i int, pixels *patch) {
	r.patches[i] = *pixels
	r.atoms[i].Pixels = r.patches[i][:]
	r.looks[i].set(pixels, &r.masked)
	r.energies[i] = r.looks[i].energy()
	r.explaining = -1
}

// sample takes the region's look from the thumbnail, and sets its residual.
func (r *region) sample(t *thumbnail, c *coder, now time.Duration) {
	r.previous = r.look
	crop(&r.pixels, t.pix, t.size.X, r.corner)
	r.look.set(&r.pixels, &r.masked)

	var explaining int
	for i := range r.atoms {
		r.atoms[i].expire(now)
		if r.atoms[i].explains() {
			explaining++
		}
	}
	if explaining == r.explaining && r.look.distance(&r.coded) < noticeable {
		return
	}
	r.coded, r.explaining = r.look, explaining
	energy := r.look.energy()
	for i := range r.atoms {
		r.distances[i] = r.look.distanceGiven(&r.looks[i], energy+r.energies[i])
	}
	c.code(r)
}

// learn updates the dictionary from the latest sample, which an event may overlap.
func (r *region) learn(now, elapsed time.Duration, inEvent bool) {
	nearest, explained := -1, false
	for i := range r.atoms {
		a := &r.atoms[i]
		if r.distances[i] < sameLook {
			a.see(now)
			explained = explained || a.explains()
			if nearest < 0 || r.distances[i] < r.distances[nearest] {
				nearest = i
			}
		}
		a.Flagged = a.Flagged || (inEvent && (a.Last == now || now-a.First < flagLead))
	}
	r.disturbed = !explained && (r.disturbed || r.look.largestChange(&r.previous) > sudden)
	if nearest >= 0 {
		r.atoms[nearest].Nearest += elapsed
	}
	switch waited := now - r.added; {
	case explained:
	case nearest >= 0 && !r.disturbed:
		r.atoms[nearest].First = min(r.atoms[nearest].First, now-settledAfter)
	case nearest >= 0:
	case waited >= settledAfter, waited >= atomPeriod && r.look.distance(&r.previous) < sameLook/2, len(r.atoms) == 0:
		r.add(now)
	}
}

// add makes the latest look an atom. In a full dictionary it takes the place of the
// one that is worth least.
func (r *region) add(now time.Duration) {
	at := len(r.atoms)
	if at < maxAtoms {
		r.atoms = r.atoms[:at+1]
	} else {
		at = r.leastWorth(now)
	}
	r.atoms[at] = atom{}
	r.atoms[at].see(now)
	r.store(at, &r.pixels)
	r.added = now
}

// leastWorth spares the atoms of the last minutes, which have had no time to earn any.
func (r *region) leastWorth(now time.Duration) (at int) {
	least := math.Inf(1)
	for i := range r.atoms {
		a := &r.atoms[i]
		if worth := a.worth(now); worth < least && now-a.Last > settledAfter {
			at, least = i, worth
		}
	}
	return at
}
