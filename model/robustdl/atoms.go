package robustdl

import "github.com/oddcam/oddcam/core"

// updateAtoms is step (6a), by the paper's Algorithm 1 on the sums SᵀS and
// Sᵀ(Y − O). It mends two slips there: (5a) uses the atoms already updated in
// this sweep, and (5c) divides by max{1, ‖u‖}.
func (f *fitter) updateAtoms() {
	q, m := f.Atoms.Dims()
	gram, cross, inlier := core.NewMatrix(q, q), core.NewMatrix(q, m), make([]float32, m)
	for n := range f.samples.Rows {
		copy(inlier, f.samples.Row(n))
		core.AddScaled(inlier, -1, f.Outliers.Row(n))
		code := f.Codes.Row(n)
		for i, s := range code {
			if s != 0 {
				core.AddScaled(gram.Row(i), s, code)
				core.AddScaled(cross.Row(i), s, inlier)
			}
		}
	}

	const sweeps = 5
	u := make([]float32, m)
	for range sweeps {
		for i := range q {
			use := gram.Row(i)[i]
			if use == 0 {
				continue
			}
			copy(u, cross.Row(i))
			for k, overlap := range gram.Row(i) {
				core.AddScaled(u, -overlap, f.Atoms.Row(k))
			}
			core.AddScaled(f.Atoms.Row(i), 1/use, u)
			core.ProjectBall(f.Atoms.Row(i))
		}
	}
	for i := range q {
		if gram.Row(i)[i] == 0 {
			f.seedAtom(i)
		}
	}
}

// seedAtom points an atom at a random sample. It passes over outliers, which an
// atom of their own would make normal.
func (f *fitter) seedAtom(q int) {
	const attempts = 20
	for range attempts {
		n := f.rng.IntN(f.samples.Rows)
		if norm := core.Norm(f.samples.Row(n)); norm > 0 && core.Norm(f.Outliers.Row(n)) == 0 {
			copy(f.Atoms.Row(q), f.samples.Row(n))
			core.Scale(f.Atoms.Row(q), 1/norm)
			return
		}
	}
}
