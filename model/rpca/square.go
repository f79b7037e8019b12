package rpca

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// square is a d×d matrix. It goes straight to LAPACK and BLAS, because the
// factorisations of package mat allocate.
type square blas64.General

func newSquare(d int) square {
	return square{Rows: d, Cols: d, Stride: d, Data: make([]float64, d*d)}
}

func (a square) row(i int) []float64 { return a.Data[i*a.Stride:][:a.Cols] }

func (a square) symmetric() blas64.Symmetric {
	return blas64.Symmetric{Uplo: blas.Upper, N: a.Rows, Stride: a.Stride, Data: a.Data}
}

func (a square) upper() blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: a.Rows, Stride: a.Stride, Data: a.Data}
}

// cholesky replaces the upper triangle of a with U, where a = UᵀU. It reports
// whether a was positive definite.
func (a square) cholesky() bool {
	_, ok := lapack64.Potrf(a.symmetric())
	return ok
}

// solve replaces x with a⁻¹x, after a.cholesky.
func (a square) solve(x []float64) {
	blas64.Trsv(blas.Trans, a.upper(), vector(x))
	blas64.Trsv(blas.NoTrans, a.upper(), vector(x))
}

// apply sets dst to a·x or aᵀ·x.
func (a square) apply(dst []float64, t blas.Transpose, x []float64) {
	blas64.Gemv(t, 1, blas64.General(a), vector(x), 0, vector(dst))
}

// congruence sets dst to t·a·tᵀ for a symmetric a. The two may be the same.
func congruence(dst, t, a, scratch square) {
	for i := range t.Rows {
		a.apply(scratch.row(i), blas.NoTrans, t.row(i))
	}
	for i := range t.Rows {
		t.apply(dst.row(i), blas.NoTrans, scratch.row(i))
	}
}

func vector(x []float64) blas64.Vector { return blas64.Vector{N: len(x), Inc: 1, Data: x} }

func narrow(dst []float32, scale float64, x []float64) []float32 {
	for i := range dst {
		dst[i] = float32(scale * x[i])
	}
	return dst
}
