package sparse

import (
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
)

// A Lasso finds the sparse code s of each sample y against a dictionary D
// whose rows are atoms:
//
//	minimise ½‖y − Dᵀs‖² + η‖s‖₁
//
// It runs coordinate descent on the Gram matrix, for [simd.Lanes] samples at
// once. With Q atoms a sweep costs Q² multiplications a sample.
type Lasso struct {
	// Sweeps bounds the number of sweeps.
	Sweeps int
	// Tolerance ends them early: when no code has changed by more.
	Tolerance float32

	floor float32
	// Whatever is indexed by an atom first is divided by its squared norm.
	analysis, coupling core.Matrix
	penalties          []float32
	synthesis          core.Matrix // −Dᵀ

	samples, targets, codes core.Matrix // one batch, a sample in each column
}

// SetDictionary chooses the problem to solve. It keeps no reference to atoms.
func (l *Lasso) SetDictionary(atoms *core.Matrix, eta float32, nonNegative bool) {
	q, m := atoms.Dims()
	l.floor = -math.MaxFloat32
	if nonNegative {
		l.floor = 0
	}
	l.analysis.Reset(q, m)
	l.coupling.Reset(q, q)
	l.synthesis.Reset(m, q)
	l.penalties = core.Zeros(l.penalties, q)
	l.samples.Reset(m, simd.Lanes)
	l.targets.Reset(q, simd.Lanes)
	l.codes.Reset(q, simd.Lanes)

	for i := range q {
		atom := atoms.Row(i)
		energy := core.Dot(atom, atom)
		if energy == 0 {
			continue // its code comes out as zero
		}
		l.penalties[i] = eta / energy
		for j, x := range atom {
			l.analysis.Row(i)[j] = x / energy
			l.synthesis.Row(j)[i] = -x
		}
		for k := range q {
			if k != i {
				l.coupling.Row(i)[k] = core.Dot(atom, atoms.Row(k)) / energy
			}
		}
	}
}

// Code improves codes, starting from the values they hold, and replaces each
// sample with its residual y − Dᵀs.
func (l *Lasso) Code(codes, samples *core.Matrix) {
	for first := 0; first < samples.Rows; first += simd.Lanes {
		n := min(simd.Lanes, samples.Rows-first)
		loadBatch(&l.samples, samples, first, n)
		loadBatch(&l.codes, codes, first, n)

		clear(l.targets.Data)
		multiplyAdd(&l.targets, &l.analysis, &l.samples)
		for range l.Sweeps {
			if simd.LassoSweep(l.codes.Data, l.targets.Data, l.coupling.Data, l.penalties, l.floor) <= l.Tolerance {
				break
			}
		}
		multiplyAdd(&l.samples, &l.synthesis, &l.codes)

		storeBatch(samples, &l.samples, first, n)
		storeBatch(codes, &l.codes, first, n)
	}
}

// multiplyAdd adds a·b to dst.
func multiplyAdd(dst, a, b *core.Matrix) {
	for i := range dst.Rows {
		simd.Combine(dst.Row(i), b.Data, b.Cols, a.Row(i))
	}
}

// loadBatch copies n rows of m into the columns of a batch.
func loadBatch(batch, m *core.Matrix, first, n int) {
	if n < simd.Lanes {
		clear(batch.Data)
	}
	for lane := range n {
		column := batch.Data[lane:]
		for j, x := range m.Row(first + lane) {
			column[j*simd.Lanes] = x
		}
	}
}

func storeBatch(m, batch *core.Matrix, first, n int) {
	for lane := range n {
		row, column := m.Row(first+lane), batch.Data[lane:]
		for j := range row {
			row[j] = column[j*simd.Lanes]
		}
	}
}
