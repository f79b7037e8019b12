package scene

import (
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// A look is coded with nonZeros of the shortlisted atoms that are nearest to it.
// Light adds up, so a few atoms also explain mixtures of their lights.
const nonZeros, shortlisted = 3, 12

// A coder explains looks by matching pursuit. The blocks share one, for its workspace.
type coder struct {
	// query is a strip of one look over and over, and distances are its own from a dictionary's.
	query        [side * stripWidth]uint8
	distances    [maxAtoms]int32
	shortlist    []int
	omp          sparse.OMP
	atoms, codes core.Matrix
	// hindsight lets an atom explain the looks from long before it was last the nearest.
	hindsight bool
}

// code sets the residual of a block's look, at some minute of the view's age.
func (c *coder) code(b *block, l *look, now int32) {
	c.search(b, now)
	if len(c.shortlist) == 0 {
		b.residual = look{} // nothing is unusual before anything is usual
		return
	}
	c.atoms.Reset(len(c.shortlist), pixels)
	for row, i := range c.shortlist {
		if !c.hindsight {
			b.Atoms[i].Last = now
		}
		atom := (*look)(c.atoms.Row(row))
		for y := range side {
			for x, level := range (*[side]uint8)(b.Strip[y*stripWidth+i*side:]) {
				atom[y*side+x] = float32(int(level) - simd.Bias)
			}
		}
		if b.masked != 0 {
			atom.centre(b.masked)
		}
	}
	b.residual = *l
	c.codes.Reset(1, c.atoms.Rows)
	c.omp.SetDictionary(&c.atoms)
	c.omp.Code(&c.codes, &core.Matrix{Rows: 1, Cols: pixels, Data: b.residual[:]}, nonZeros)
}

// search finds the atom that is nearest to a block's look, and shortlists the mature ones.
func (c *coder) search(b *block, now int32) {
	distances := c.distances[:len(b.Atoms)]
	for y := range side {
		row := c.query[y*stripWidth:][:stripWidth]
		for filled := copy(row, b.seen[y*side:][:side]); filled < len(distances)*side; {
			filled += copy(row[filled:], row[:filled])
		}
	}
	simd.BlockSAD(distances, c.query[:], b.Strip, stripWidth)
	b.nearest, b.distance, b.explained = 0, math.MaxInt32, math.MaxInt32
	list, furthest := c.shortlist[:0], int32(math.MaxInt32)
	for i, distance := range distances {
		if distance < b.distance {
			b.nearest, b.distance = i, distance
		}
		if distance >= furthest || !c.isOfAnotherTime(b.Atoms[i], now) || b.isSought(i) {
			continue
		}
		list = append(list[:min(len(list), shortlisted-1)], i)
		for at := len(list) - 1; at > 0 && distances[list[at-1]] > distance; at-- {
			list[at], list[at-1] = list[at-1], i
		}
		b.explained = distances[list[0]]
		if len(list) == shortlisted {
			furthest = distances[list[shortlisted-1]]
		}
	}
	c.shortlist = list
}

func (c *coder) isOfAnotherTime(a atom, now int32) bool {
	return a.Born <= now-minutes(maturity) || (c.hindsight && a.Last >= now+minutes(maturity))
}
