package robustdl

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// A Seeding is where the first atoms come from.
type Seeding int

const (
	// TypicalSamples draws them from the less outlying half of the samples. An atom
	// that starts as an outlier would explain it, and all like it.
	TypicalSamples Seeding = iota
	// AnySamples draws them from all, as the paper does.
	AnySamples
	// PrincipalAxes takes the samples' leading singular vectors, which suits
	// samples that are all much alike, such as raw pixels. It costs O(NM² + M³).
	PrincipalAxes
)

func (f *fitter) start() (err error) {
	o := f.options
	f.atoms, f.seeds = core.NewMatrix(o.Atoms, f.samples.Cols), f.rng.Perm(f.samples.Rows)
	var given int
	switch {
	case o.Start != nil:
		f.atoms, err = load(o.Start)
		given = o.Atoms
	case o.Seeding == TypicalSamples:
		f.keepTypicalSeeds()
	case o.Seeding == PrincipalAxes:
		given, err = f.startOnAxes()
	}
	if err != nil {
		return err
	}
	for q := range o.Atoms {
		if q >= given {
			f.seedAtom(q)
		}
		sparse.ProjectBall(f.atoms.Row(q))
	}
	return nil
}

// keepTypicalSeeds ranks samples by Stahel and Donoho's outlyingness: how many median
// deviations they lie from the median, in the worst of some directions. Unlike a
// residual, that shows up a whole cluster of outliers, which would explain each other.
func (f *fitter) keepTypicalSeeds() {
	const mostJudged, directions = 4096, 128
	y, judged := f.samples, f.seeds[:min(len(f.seeds), mostJudged)]
	centre, direction := make([]float32, y.Cols), make([]float32, y.Cols)
	for _, n := range judged {
		core.AddScaled(centre, 1/float32(len(judged)), y.Row(n))
	}
	outlyingness, along := make(map[int]float32, len(judged)), make([]float32, len(judged))
	for _, towards := range judged[:min(len(judged), directions)] {
		copy(direction, y.Row(towards))
		core.AddScaled(direction, -1, centre)
		for i, n := range judged {
			along[i] = core.Dot(direction, y.Row(n))
		}
		median := core.Quantile(slices.Clone(along), 0.5)
		for i, x := range along {
			along[i] = max(x-median, median-x)
		}
		if deviation := core.Quantile(slices.Clone(along), 0.5); deviation > 0 {
			for i, n := range judged {
				outlyingness[n] = max(outlyingness[n], along[i]/deviation)
			}
		}
	}
	slices.SortStableFunc(judged, func(a, b int) int { return cmp.Compare(outlyingness[a], outlyingness[b]) })
	f.seeds = judged[:(len(judged)+1)/2]
	f.rng.Shuffle(len(f.seeds), func(i, j int) { f.seeds[i], f.seeds[j] = f.seeds[j], f.seeds[i] })
}

// startOnAxes returns how many atoms there were axes for.
func (f *fitter) startOnAxes() (int, error) {
	var moment mat.SymDense
	moment.SymOuterK(1, f.samples.Dense().T())
	var eigen mat.EigenSym
	if !eigen.Factorize(&moment, true) {
		return 0, fmt.Errorf("%w: the samples have no principal axes", ErrNotFinite)
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	m := f.samples.Cols
	for q := range min(f.atoms.Rows, m) {
		atom := f.atoms.Row(q)
		for j := range atom {
			atom[j] = float32(axes.At(j, m-1-q))
		}
		var lean float32
		for n := range f.samples.Rows {
			lean += core.Dot(atom, f.samples.Row(n))
		}
		if lean < 0 { // which non-negative codes could not use
			core.Scale(atom, -1)
		}
	}
	return min(f.atoms.Rows, m), nil
}

// seedAtom points an atom at the next of the seeds. It passes over outliers, which
// an atom of their own would make normal.
func (f *fitter) seedAtom(q int) {
	for range f.seeds {
		n := f.seeds[f.seeded%len(f.seeds)]
		f.seeded++
		if norm := core.Norm(f.samples.Row(n)); norm > 0 && sparse.IsZero(f.outliers.Row(n)) {
			copy(f.atoms.Row(q), f.samples.Row(n))
			core.Scale(f.atoms.Row(q), 1/norm)
			return
		}
	}
}
