package robustdl

import (
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// updateAtoms is step (6a), by the paper's Algorithm 1 on the sums SᵀS and
// Sᵀ(Y − O). It mends two slips there: (5a) uses the atoms already updated in
// this sweep, and (5c) divides by max{1, ‖u‖}. An unused atom is seeded again.
func (f *fitter) updateAtoms() {
	gram, cross := f.sums()
	const sweeps = 5
	u := make([]float32, f.atoms.Cols)
	for range sweeps {
		for q := range f.atoms.Rows {
			use := gram.Row(q)[q]
			if use == 0 {
				continue
			}
			copy(u, cross.Row(q))
			core.Scale(u, -1)
			simd.Combine(u, f.atoms.Data, f.atoms.Cols, gram.Row(q))
			core.AddScaled(f.atoms.Row(q), -1/use, u)
			if f.options.NonZeros == 0 {
				sparse.ProjectBall(f.atoms.Row(q))
			}
		}
	}
	for q := range f.atoms.Rows {
		if gram.Row(q)[q] == 0 {
			f.seedAtom(q)
		}
	}
}

// spared returns the highest score of the samples that the atoms learn from.
func (f *fitter) spared() float32 {
	return core.Quantile(slices.Clone(f.step.Scores), 1-f.options.Trim)
}

// sums returns SᵀS and Sᵀ(Y − O), over the samples that are not trimmed.
func (f *fitter) sums() (gram, cross *core.Matrix) {
	q, m := f.atoms.Dims()
	gram, cross = core.NewMatrix(q, q), core.NewMatrix(q, m)
	inlier := make([]float32, m)
	spared := f.spared()
	for n := range f.samples.Rows {
		if f.step.Scores[n] > spared {
			continue
		}
		copy(inlier, f.samples.Row(n))
		core.AddScaled(inlier, -1, f.outliers.Row(n))
		code := f.codes.Row(n)
		for i, s := range code {
			if s != 0 {
				core.AddScaled(gram.Row(i), s, code)
				core.AddScaled(cross.Row(i), s, inlier)
			}
		}
	}
	return gram, cross
}
