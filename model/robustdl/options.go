package robustdl

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/graph"
)

var (
	// ErrShape means that the sizes of the inputs do not agree.
	ErrShape = errors.New("robustdl: wrong shape")
	// ErrNotFinite means that the input holds a NaN or an infinity.
	ErrNotFinite = errors.New("robustdl: NaN or infinity")
	// ErrOption means that an option is out of range.
	ErrOption = errors.New("robustdl: bad option")
)

// Options configure [Fit].
type Options struct {
	// Atoms is the size of the dictionary.
	Atoms int
	// Start, if not nil, holds the first atoms. The default is random samples.
	Start mat.Matrix
	// Eta is η, the price of a unit of code.
	Eta float64
	// NonNegative keeps the codes at or above zero.
	NonNegative bool

	// Lambda is λ, the price of a unit of outlier. With neither it nor
	// OutlierShare, there are no outliers: that is classical learning.
	Lambda float64
	// OutlierShare, if positive, chooses λ so that about this share of the
	// samples are outliers. The choice is made during the first rounds.
	OutlierShare float64
	// Graph, if not nil, has a node for each sample.
	Graph *graph.Graph
	// Mu is μ, the weight of the graph.
	Mu float64

	// Rounds bounds the rounds of block coordinate descent. The default is 50.
	Rounds int
	// Tolerance ends them once one lowers the objective by less than this share
	// of it. The default is 1e-4.
	Tolerance float64
	// Seed decides which samples become atoms.
	Seed uint64
}

func (o Options) validate(samples, dim int) error {
	for _, x := range []float64{o.Eta, o.Lambda, o.OutlierShare, o.Mu, o.Tolerance, float64(o.Rounds)} {
		if !(x >= 0) || math.IsInf(x, 0) {
			return fmt.Errorf("%w: %g is negative or not finite", ErrOption, x)
		}
	}
	switch {
	case samples == 0 || dim == 0:
		return fmt.Errorf("%w: no samples", ErrShape)
	case o.Atoms < 1:
		return fmt.Errorf("%w: %d atoms", ErrOption, o.Atoms)
	case o.OutlierShare >= 1 || (o.OutlierShare > 0 && o.Lambda > 0):
		return fmt.Errorf("%w: give either λ or a share of outliers below 1", ErrOption)
	case o.Graph != nil && o.Graph.Len() != samples:
		return fmt.Errorf("%w: %d nodes for %d samples", ErrShape, o.Graph.Len(), samples)
	}
	if o.Start != nil {
		if rows, cols := o.Start.Dims(); rows != o.Atoms || cols != dim {
			return fmt.Errorf("%w: the first atoms are %d×%d, not %d×%d", ErrShape, rows, cols, o.Atoms, dim)
		}
	}
	return nil
}
