package rpca

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
)

// A State is what a [Tracker] has learned, as plain data for any encoder.
type State struct {
	// Basis has one direction after another.
	Basis []float32
	// Moment is the discounted sum of rrᵀ for that basis, row by row.
	Moment []float64
	// Coefficients are those of the latest sample.
	Coefficients []float64
}

// State returns a copy of what the tracker has learned.
func (t *Tracker) State() State {
	return State{slices.Clone(t.basis.Data), slices.Clone(t.balance.moment.Data), slices.Clone(t.r)}
}

// Restore continues from the state of a tracker with the same dimension and rank.
func (t *Tracker) Restore(s State) error {
	d := len(t.r)
	if len(s.Basis) != len(t.basis.Data) || len(s.Moment) != d*d || len(s.Coefficients) != d {
		return fmt.Errorf("%w: the state is not of rank %d and dimension %d", ErrShape, d, t.basis.Cols)
	}
	size := floats.Norm(s.Moment, 1) + floats.Norm(s.Coefficients, 1)
	if !core.Finite(s.Basis) || math.IsNaN(size) || math.IsInf(size, 0) {
		return ErrNotFinite
	}
	copy(t.basis.Data, s.Basis)
	copy(t.balance.moment.Data, s.Moment)
	copy(t.r, s.Coefficients)
	return nil
}

// Basis returns the balanced basis L. Its columns are orthogonal and strongest
// first, and their squared norms are the singular values of LRᵀ.
func (t *Tracker) Basis() *mat.Dense {
	t.factorise()
	t.balance.find(t.factor)
	d := len(t.r)
	q := mat.NewDense(d, d, slices.Clone(t.balance.toStored.Data))
	for i := range d {
		slices.Reverse(q.RawRowView(i))
	}
	var basis mat.Dense
	basis.Mul(t.basis.T(), q)
	return &basis
}
