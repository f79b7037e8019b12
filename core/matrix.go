package core

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core/simd"
)

// A Matrix is a dense row-major matrix of float32. It is a [mat.Matrix].
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) *Matrix {
	return &Matrix{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
}

// MatrixOf returns a copy of any matrix.
func MatrixOf(a mat.Matrix) *Matrix {
	if own, ok := a.(*Matrix); ok {
		return &Matrix{own.Rows, own.Cols, slices.Clone(own.Data)}
	}
	m := NewMatrix(a.Dims())
	for i := range m.Rows {
		for j := range m.Cols {
			m.Data[i*m.Cols+j] = float32(a.At(i, j))
		}
	}
	return m
}

// Dense returns a copy in gonum's form.
func (m *Matrix) Dense() *mat.Dense {
	if len(m.Data) == 0 {
		return new(mat.Dense)
	}
	data := make([]float64, len(m.Data))
	for i, x := range m.Data {
		data[i] = float64(x)
	}
	return mat.NewDense(m.Rows, m.Cols, data)
}

// Set makes m a copy of a, in its own memory if that is large enough.
func (m *Matrix) Set(a *Matrix) {
	m.Rows = a.Rows
	m.Cols = a.Cols
	m.Data = append(m.Data[:0], a.Data...)
}

// Slice returns the rows from first up to end, without copying.
func (m *Matrix) Slice(first, end int) Matrix {
	return Matrix{end - first, m.Cols, m.Data[first*m.Cols : end*m.Cols]}
}

// Dims returns the number of rows and columns.
func (m *Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At returns the element in row i and column j.
func (m *Matrix) At(i, j int) float64 { return float64(m.Row(i)[j]) }

// T returns the transpose, without copying.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Row returns row i, without copying.
func (m *Matrix) Row(i int) []float32 { return m.Data[i*m.Cols:][:m.Cols:m.Cols] }

// Reset makes m a matrix of zeros, in its own memory if that is large enough.
func (m *Matrix) Reset(rows, cols int) {
	m.Rows = rows
	m.Cols = cols
	m.Data = Zeros(m.Data, rows*cols)
}

// Zeros returns n zeros, in the memory of s if that is large enough.
func Zeros[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Dot returns the inner product of two vectors.
func Dot(a, b []float32) float32 { return simd.Dot(a, b) }

// Norm returns the Euclidean norm of a vector.
func Norm(a []float32) float32 { return float32(math.Sqrt(float64(Dot(a, a)))) }

// Scale multiplies a vector by c.
func Scale(a []float32, c float32) {
	for i := range a {
		a[i] *= c
	}
}

// AddScaled adds c·x to dst.
func AddScaled(dst []float32, c float32, x []float32) { simd.AddScaled(dst, c, x) }

// Largest is the size of the largest value that a solver takes. Sums of the squares
// of such values are still finite.
const Largest = 1e15

// Finite reports whether a holds neither a NaN nor an infinity.
func Finite(a []float32) bool { return within(a, math.MaxFloat32) }

// InRange reports whether every element of a is a number within ±[Largest].
func InRange(a []float32) bool { return within(a, Largest) }

func within(a []float32, limit float32) bool {
	for _, x := range a {
		if !(x >= -limit && x <= limit) {
			return false
		}
	}
	return true
}

// Quantile returns the value that a share p of values do not exceed, or zero
// if there are none. It reorders them.
func Quantile(values []float32, p float64) float32 {
	if len(values) == 0 {
		return 0
	}
	rank := max(0, int(math.Ceil(p*float64(len(values))))-1)
	// Each round keeps the side of a pivot that has the rank. What is left after some is sorted.
	for round := 0; len(values) > 8 && round < 32; round++ {
		pivot, low, high := values[len(values)/2], 0, len(values)-1
		for low <= high {
			switch {
			case values[low] < pivot:
				low++
			case values[high] > pivot:
				high--
			default:
				values[low], values[high] = values[high], values[low]
				low, high = low+1, high-1
			}
		}
		if rank < low {
			values = values[:low]
		} else {
			values, rank = values[low:], rank-low
		}
	}
	slices.Sort(values)
	return values[rank]
}
