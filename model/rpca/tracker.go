package rpca

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
)

// A Tracker follows the subspace of one stream. It is deterministic, allocates
// nothing for a sample, and is not safe for concurrent use.
type Tracker struct {
	options Options
	basis   *core.Matrix // Bᵀ: one stored direction in each row
	balance balance
	probe   probe
	factor  square // U, where BᵀB = UᵀU

	r, gain     []float64 // of the latest sample, in the stored frame
	r32, gain32 []float32
	// settled says that r converged.
	settled bool
}

// New returns a tracker for samples of dim values. It starts from a random
// subspace.
func New(dim int, options Options) (*Tracker, error) {
	if err := options.validate(dim); err != nil {
		return nil, err
	}
	options.Rounds = cmp.Or(options.Rounds, 100)
	d := options.Rank
	t := &Tracker{
		options: options,
		basis:   core.NewMatrix(d, dim),
		balance: newBalance(options),
		probe:   newProbe(dim, options),
		factor:  newSquare(d),
		r:       make([]float64, d), gain: make([]float64, d),
		r32: make([]float32, d), gain32: make([]float32, d),
	}
	t.reseed(0)
	return t, nil
}

// reseed points the stored directions from first on at random.
func (t *Tracker) reseed(first int) {
	var source rand.PCG
	for j := first; j < t.basis.Rows; j++ {
		row := t.basis.Row(j)
		for i := range row {
			row[i] = float32(int32(source.Uint64())) / math.MaxInt32
		}
		core.Scale(row, 1/core.Norm(row))
	}
}

// Update takes in the sample z and writes its sparse error to e.
func (t *Tracker) Update(e, z []float32) error {
	if err := t.checkLengths(len(e), len(z)); err != nil {
		return err
	}
	if !core.InRange(z) {
		return ErrNotFinite
	}
	gatherSample(&t.probe, z)
	t.solve()
	simd.Track(e, z, t.basis.Data, t.r32, t.gain32, float32(t.options.SparsePenalty))
	return nil
}

// UpdatePixels is [Tracker.Update] for a grey image. Each error is rounded,
// limited to the range of an int8, and written with 128 added.
func (t *Tracker) UpdatePixels(e, z []uint8) error {
	if err := t.checkLengths(len(e), len(z)); err != nil {
		return err
	}
	gatherSample(&t.probe, z)
	t.solve()
	simd.TrackBytes(e, z, t.basis.Data, t.r32, t.gain32, float32(t.options.SparsePenalty))
	return nil
}

// LowRank writes Lr for the latest sample to dst: in video, the background.
func (t *Tracker) LowRank(dst []float32) error {
	if err := t.checkLengths(len(dst)); err != nil {
		return err
	}
	clear(dst)
	simd.Combine(dst, t.basis.Data, t.basis.Cols, narrow(t.r32, 1, t.r))
	return nil
}

func (t *Tracker) checkLengths(lengths ...int) error {
	for _, n := range lengths {
		if n != t.basis.Cols {
			return fmt.Errorf("%w: a vector has %d values, not %d", ErrShape, n, t.basis.Cols)
		}
	}
	return nil
}

// solve does everything for the probed sample but the pass over its values.
func (t *Tracker) solve() {
	t.factorise()
	t.balance.find(t.factor)
	t.settled = t.probe.fit(t.r, t.balance.storedRidge, float32(t.options.SparsePenalty), t.options.Rounds)
	t.balance.admit(t.gain, t.r)
	narrow(t.r32, 1, t.r)
	narrow(t.gain32, 1, t.gain)
}

// factorise finds U, after making the stored basis orthonormal again if it has
// strayed far enough to cost precision.
func (t *Tracker) factorise() {
	t.probe.gatherBasis(t.basis)
	t.probe.gram(t.factor, t.probe.ones)
	const slack = 10
	var longest float64
	for j := range t.r {
		row := t.factor.row(j)
		longest = max(longest, row[j])
		// Directions that coincide must not stop the factorisation.
		row[j] += 1e-5*row[j] + 1e-12
	}
	t.factor.cholesky()
	for j := range t.r {
		if own := t.factor.row(j)[j]; longest > slack || own*own < 1.0/slack {
			t.orthonormalise()
			return
		}
	}
}

// orthonormalise replaces B with BU⁻¹, and changes the frame of A and r to match.
func (t *Tracker) orthonormalise() {
	for j := range t.r {
		for i := range j {
			t.r32[i] = float32(-t.factor.row(i)[j])
		}
		row := t.basis.Row(j)
		simd.Combine(row, t.basis.Data, t.basis.Cols, t.r32[:j])
		core.Scale(row, float32(1/t.factor.row(j)[j]))
	}
	congruence(t.balance.moment, t.factor, t.balance.moment, t.balance.scratch)
	blas64.Trmv(blas.NoTrans, t.factor.upper(), vector(t.r))

	clear(t.factor.Data)
	for j := range t.r {
		t.factor.row(j)[j] = 1
	}
	t.probe.gatherBasis(t.basis)
}
