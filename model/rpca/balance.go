package rpca

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// balance is the change of frame from the stored basis B, which is nearly
// orthonormal, to the balanced one L = BQ. It also keeps the second moment A
// of the coefficients, in the stored frame.
type balance struct {
	moment square    // A
	sigma  []float64 // Σ, ascending
	ridge  []float64 // D, in the same order
	// toStored is Q, which takes balanced coefficients to stored ones, and
	// toBalanced is its inverse transposed.
	toStored, toBalanced square
	// storedRidge is D as it acts on stored coefficients.
	storedRidge square

	// floor keeps a faded direction alive, so that it can grow again.
	floor, forgetting float64

	a, b, scratch square
	r, u, work    []float64
}

func newBalance(o Options) balance {
	d := o.Rank
	f := balance{
		moment: newSquare(d), toStored: newSquare(d), toBalanced: newSquare(d), storedRidge: newSquare(d),
		a: newSquare(d), b: newSquare(d), scratch: newSquare(d),
		sigma: make([]float64, d), ridge: make([]float64, d),
		r: make([]float64, d), u: make([]float64, d), work: make([]float64, 3*d),
		floor: o.RankPenalty / 10, forgetting: o.Forgetting,
	}
	floats.AddConst(o.RankPenalty, f.ridge[:d-o.Truncation])
	return f
}

// find works out the balanced frame from the Cholesky factor of BᵀB = UᵀU.
// With UAUᵀ = YΣ²Yᵀ, it is Q = U⁻¹YΣ^½.
func (f *balance) find(factor square) {
	y := f.a
	congruence(y, factor, f.moment, f.scratch)
	lapack64.Syev(lapack.EVCompute, y.symmetric(), f.sigma, f.work, len(f.work))
	for j, squared := range f.sigma {
		f.sigma[j] = math.Sqrt(max(squared, f.floor*f.floor))
		root := math.Sqrt(f.sigma[j])
		for i := range f.sigma {
			f.toStored.row(i)[j] = y.row(i)[j] * root
			f.toBalanced.row(i)[j] = y.row(i)[j] / root
		}
	}
	blas64.Trsm(blas.Left, blas.NoTrans, 1, factor.upper(), blas64.General(f.toStored))
	blas64.Trmm(blas.Left, blas.Trans, 1, factor.upper(), blas64.General(f.toBalanced))

	clear(f.b.Data)
	for j, d := range f.ridge {
		f.b.row(j)[j] = d
	}
	congruence(f.storedRidge, f.toBalanced, f.b, f.scratch)
}

// admit takes in a sample's stored coefficients, and sets gain so that the new
// stored basis is B + (z − e − Br)·gainᵀ.
//
// With M = ρΣ + rrᵀ + D and N = M − (1−ρ)D, the new balanced basis is
// (L + (z − e − Lr)·rᵀN⁻¹)·NM⁻¹. The product LRᵀ is all that matters, so the
// factor NM⁻¹, which shrinks the penalised directions, goes into A instead.
func (f *balance) admit(gain, coefficients []float64) {
	rho := f.forgetting
	r := f.r
	u := f.u
	f.toBalanced.apply(r, blas.Trans, coefficients)

	for j := range u {
		u[j] = r[j] / (rho * (f.sigma[j] + f.ridge[j]))
	}
	floats.Scale(1/(1+floats.Dot(r, u)), u) // N⁻¹r, by Sherman and Morrison
	f.toBalanced.apply(gain, blas.NoTrans, u)

	moment, m := f.a, f.b
	for i := range r {
		floats.ScaleTo(moment.row(i), r[i], r)
		moment.row(i)[i] += rho * f.sigma[i]
		copy(m.row(i), moment.row(i))
		m.row(i)[i] += f.ridge[i]
	}
	m.cholesky() // positive definite, since Σ has a floor
	for i := range r {
		q := f.toStored.row(i) // becomes a row of QNM⁻¹
		floats.MulTo(u, q, f.ridge)
		m.solve(u)
		floats.AddScaled(q, rho-1, u)
	}
	congruence(f.moment, f.toStored, moment, f.scratch)
}
