package rpca

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
)

// A Split is some samples, each split as z = Lr + e + noise when it arrived.
type Split struct {
	// LowRank and Sparse have Lr and e in the row of each sample.
	LowRank, Sparse *mat.Dense
	// OutOfRounds counts the samples whose coefficients had not settled by the last
	// of [Options.Rounds]. For the others the reweighting converged.
	OutOfRounds int
}

// Track takes in the rows of samples, in order. Bad input changes nothing. If ctx
// ends, the tracker has taken in the rows before that.
func (t *Tracker) Track(ctx context.Context, samples mat.Matrix) (*Split, error) {
	if samples == nil {
		return nil, fmt.Errorf("%w: no matrix", ErrShape)
	}
	z := core.MatrixOf(samples)
	if err := t.checkLengths(z.Cols); err != nil {
		return nil, err
	} else if !core.InRange(z.Data) {
		return nil, ErrNotFinite
	}
	split, sparse := new(Split), core.NewMatrix(z.Dims())
	for n := range z.Rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// The sample's row is free for its low-rank part once it has been taken in.
		if err := t.Update(sparse.Row(n), z.Row(n)); err != nil {
			return nil, err
		}
		if err := t.LowRank(z.Row(n)); err != nil {
			return nil, err
		}
		if !t.settled {
			split.OutOfRounds++
		}
	}
	split.LowRank, split.Sparse = z.Dense(), sparse.Dense()
	return split, nil
}
