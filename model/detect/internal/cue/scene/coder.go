package scene

import (
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// A look is coded with nonZeros atoms. Light adds up, so a few also explain mixtures of their lights.
const nonZeros = 3

// A coder explains looks by matching pursuit. The blocks share one, for its workspace.
type coder struct {
	// query is a strip of one look over and over, and distances are its own from a dictionary's.
	query        [side * stripWidth]uint8
	distances    [maxAtoms]int32
	shortlist    []int
	chosen       []packed
	omp          sparse.OMP
	atoms, codes core.Matrix
	// hindsight lets a look explain those from long before it was last the nearest.
	hindsight bool
}

// code sets the residual of a block's look, at some minute of the view's age. Its atoms are the
// fitted ones, and so many of the nearest that were kept.
func (c *coder) code(b *block, nearest int, now int32) {
	c.search(b, max(nearest, 1), now)
	c.chosen = append(c.chosen[:0], b.Fitted...)
	for _, i := range c.shortlist[:min(nearest, len(c.shortlist))] {
		c.chosen = append(c.chosen, b.kept(i))
		if !c.hindsight {
			b.Atoms[i].Last = now
		}
	}
	if len(c.chosen) == 0 || b.masked == wholly {
		b.residual = look{} // nothing is unusual before anything is usual
		return
	}
	b.residual.unpack(&b.seen, b.masked)
	c.codes.Reset(1, len(c.chosen))
	c.omp.SetDictionary(unpackRows(&c.atoms, c.chosen, b.masked))
	c.omp.Code(&c.codes, &core.Matrix{Rows: 1, Cols: pixels, Data: b.residual[:]}, nonZeros)
}

// search finds the kept look that is nearest to a block's latest, and shortlists so many of those that may explain it.
func (c *coder) search(b *block, shortlisted int, now int32) {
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
	return a.isMature(now) || (c.hindsight && a.Last >= now+minutes(maturity))
}
