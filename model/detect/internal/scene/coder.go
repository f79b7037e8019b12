package scene

import (
	"cmp"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// A coder explains looks by matching pursuit. The regions share one, for its workspace.
type coder struct {
	omp          sparse.OMP
	order        []int
	atoms, codes core.Matrix
	trusted      look
}

// code sets the residual of a region's look.
func (c *coder) code(r *region) {
	c.order = c.order[:0]
	for i := range r.atoms {
		if r.atoms[i].explains() {
			c.order = append(c.order, i)
		}
	}
	slices.SortFunc(c.order, func(a, b int) int { return cmp.Compare(r.distances[a], r.distances[b]) })
	c.order = c.order[:min(len(c.order), shortlisted)]
	if len(c.order) == 0 {
		r.residual = look{} // nothing is unusual before anything is usual
		return
	}
	c.atoms.Reset(len(c.order), regionPixels)
	for row, i := range c.order {
		copy(c.atoms.Row(row), r.looks[i][:])
	}
	if c.findTrusted(r, r.distances[c.order[0]]) {
		c.atoms.Rows++
		c.atoms.Data = append(c.atoms.Data, c.trusted[:]...)
	}
	r.residual = r.look
	c.codes.Reset(1, c.atoms.Rows)
	c.omp.SetDictionary(&c.atoms)
	c.omp.Code(&c.codes, &core.Matrix{Rows: 1, Cols: regionPixels, Data: r.residual[:]}, nonZeros)
}

// findTrusted sets c.trusted to the marked look that is nearest to a region's, if one is
// within a distance. A look that was marked normal so explains only those like it.
func (c *coder) findTrusted(r *region, within float32) bool {
	nearest := -1
	for i := range r.trusted {
		c.trusted.set(&r.trusted[i], &r.masked)
		if distance := r.look.distance(&c.trusted); distance < within {
			nearest, within = i, distance
		}
	}
	if nearest >= 0 {
		c.trusted.set(&r.trusted[nearest], &r.masked)
	}
	return nearest >= 0
}
