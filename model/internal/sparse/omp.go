package sparse

import (
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
)

// An OMP codes each sample y with a few atoms of a dictionary D, by orthogonal
// matching pursuit:
//
//	minimise ‖y − Dᵀs‖²  subject to  ‖s‖₀ ≤ K
//
// It works on the Gram matrix and grows a Cholesky factor, so with Q atoms of M
// values a sample costs O(QM + QK²).
type OMP struct {
	atoms *core.Matrix
	// analysis has the atoms at unit length in its columns, and gram their inner products.
	analysis, gram core.Matrix
	inverses       []float32

	// factor is L, where LLᵀ is the Gram matrix of the chosen atoms. Row k of
	// overlaps is every atom's inner product with the k-th orthonormal direction.
	factor, overlaps        core.Matrix
	chosen                  []int
	correlations, projected []float32
	negated                 []float32
}

// SetDictionary chooses the atoms, which must not change until it is called again.
func (o *OMP) SetDictionary(atoms *core.Matrix) {
	q, m := atoms.Dims()
	width := (q + simd.Lanes - 1) / simd.Lanes * simd.Lanes // as if with atoms of zeros, which are never chosen
	o.atoms, o.inverses = atoms, core.Zeros(o.inverses, q)
	o.analysis.Reset(m, width)
	o.gram.Reset(q, width)
	for i := range q {
		if norm := core.Norm(atoms.Row(i)); norm > 0 {
			o.inverses[i] = 1 / norm
		}
		column, inverse := o.analysis.Data[i:], o.inverses[i]
		for j, x := range atoms.Row(i) {
			column[j*width] = x * inverse
		}
	}
	for i := range q {
		simd.Combine(o.gram.Row(i), o.analysis.Data, width, atoms.Row(i))
		core.Scale(o.gram.Row(i), o.inverses[i])
	}
}

// Code sets each row of codes, with at most so many non-zeros, and replaces each
// sample with its residual.
func (o *OMP) Code(codes, samples *core.Matrix, nonZeros int) {
	nonZeros = min(nonZeros, o.atoms.Rows)
	o.factor.Reset(nonZeros, nonZeros)
	o.overlaps.Reset(nonZeros, o.gram.Cols)
	clear(codes.Data)
	for n := range samples.Rows {
		y := samples.Row(n)
		o.pursue(y, nonZeros)
		s := o.projected // becomes the solution of Lᵀs = projected
		for k := len(s) - 1; k >= 0; k-- {
			s[k] /= o.factor.Row(k)[k]
			core.AddScaled(s[:k], -s[k], o.factor.Row(k))
			q := o.chosen[k]
			codes.Row(n)[q] = s[k] * o.inverses[q]
			core.AddScaled(y, -codes.Row(n)[q], o.atoms.Row(q))
		}
	}
}

// pursue chooses atoms until there are enough, or none would add anything.
func (o *OMP) pursue(y []float32, nonZeros int) {
	// Less than this share of an atom, or of a sample, is rounding error.
	const leastNovelty, leastGain = 1e-4, 1e-5
	o.chosen = o.chosen[:0]
	o.projected = o.projected[:0]
	o.correlations = core.Zeros(o.correlations, o.gram.Cols)
	simd.Combine(o.correlations, o.analysis.Data, o.analysis.Cols, y)
	floor := leastGain * core.Norm(y)
	for len(o.chosen) < nonZeros {
		best, most := largest(o.correlations[:o.atoms.Rows])
		if most <= floor {
			return
		}
		k := len(o.chosen)
		row := o.factor.Row(k)
		o.negated = o.negated[:0]
		for j := range k {
			row[j] = o.overlaps.Row(j)[best]
			o.negated = append(o.negated, -row[j])
		}
		novelty := 1 - core.Dot(row[:k], row[:k])
		if novelty < leastNovelty {
			o.correlations[best] = 0
			continue
		}
		row[k] = float32(math.Sqrt(float64(novelty)))
		direction := o.overlaps.Row(k)
		copy(direction, o.gram.Row(best))
		simd.Combine(direction, o.overlaps.Data, o.overlaps.Cols, o.negated)
		core.Scale(direction, 1/row[k])

		o.chosen, o.projected = append(o.chosen, best), append(o.projected, o.correlations[best]/row[k])
		core.AddScaled(o.correlations, -o.projected[k], direction)
	}
}

// largest returns the first of the values of greatest size, and that size. It works on their bits,
// which the compiler selects without a branch: one here could not be predicted.
func largest(values []float32) (at int, size float32) {
	var most uint64
	for i, x := range values {
		most = max(most, uint64(math.Float32bits(x)<<1)<<31|uint64(^uint32(i)))
	}
	return int(^uint32(most)), math.Float32frombits(uint32(most >> 32))
}
