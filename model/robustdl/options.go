package robustdl

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/internal/outlier"
)

var (
	// ErrShape means that the sizes of the inputs do not agree.
	ErrShape = errors.New("robustdl: wrong shape")
	// ErrNotFinite means that the input holds a NaN, an infinity or a value so large
	// as to give one.
	ErrNotFinite = errors.New("robustdl: NaN or infinity")
	// ErrOption means that an option is out of range.
	ErrOption = errors.New("robustdl: bad option")
	// ErrNotFitted means that a [Result] came from neither [Fit] nor [Result.UnmarshalBinary],
	// and so does not know how its codes are found.
	ErrNotFitted = errors.New("robustdl: not a fitted dictionary")
	// ErrFormat means that a saved [Result] is damaged, or in a later format.
	ErrFormat = errors.New("robustdl: not a saved dictionary")
)

// maxAtoms keeps the Q×Q matrices to 64 MB each.
const maxAtoms = 4096

// Options configure [Fit] and [SolveOutliers]. [DefaultOptions] chooses them from the samples.
type Options struct {
	// Atoms is Q, the size of the dictionary: at most 4,096.
	Atoms int
	// Start, if not nil, holds the first atoms. Otherwise Seeding and Seed decide them.
	Start   mat.Matrix
	Seeding Seeding
	Seed    uint64

	// Eta is η, the price of a unit of code.
	Eta float64
	// NonNegative keeps the codes at or above zero.
	NonNegative bool
	// NonZeros, if positive, chooses the ℓ0 form in place of those two: each code has
	// at most so many non-zeros, found by orthogonal matching pursuit.
	NonZeros int

	// Lambda is λ, the price of a unit of outlier. With neither it nor
	// OutlierShare, there are no outliers: that is classical learning.
	Lambda float64
	// OutlierShare, if positive, chooses λ so that this share of the samples are outliers.
	OutlierShare float64
	// Trim leaves this share of the samples, those that score highest, out of each update
	// of the atoms. It is not in the paper, and the objective may then rise. Without it
	// an outlier still pulls with the force λ, so many that are alike win an atom.
	Trim float64
	// Graph, if not nil, has a node for each sample, and Mu is μ, its weight.
	Graph *graph.Graph
	Mu    float64
	// Solver finds the outliers, in so many Steps for each round of a fit: 3 by
	// default. StepSize, if positive, takes the place of the paper's 1/Λ.
	Solver   Solver
	Steps    int
	StepSize float64

	// Rounds bounds the rounds. Tolerance ends them once one changes the objective by
	// less than this share of it. The defaults are 50 and 1e-4 for a fit, and 1,000
	// and 1e-7 for outliers alone.
	Rounds    int
	Tolerance float64
}

func load(a mat.Matrix) (*core.Matrix, error) {
	if a == nil {
		return nil, fmt.Errorf("%w: no matrix", ErrShape)
	}
	m := core.MatrixOf(a)
	switch {
	case len(m.Data) == 0:
		return nil, fmt.Errorf("%w: an empty matrix", ErrShape)
	case !core.InRange(m.Data):
		return nil, fmt.Errorf("%w, or a value beyond ±%g", ErrNotFinite, core.Largest)
	}
	return m, nil
}

func (o Options) validate(samples, dim int) error {
	switch {
	case o.Atoms < 1 || o.Atoms > maxAtoms:
		return fmt.Errorf("%w: %d atoms is not from 1 to %d", ErrOption, o.Atoms, maxAtoms)
	case o.NonZeros > 0 && (o.Eta > 0 || o.NonNegative):
		return fmt.Errorf("%w: a bound on non-zeros goes with neither η nor non-negative codes", ErrOption)
	case o.Seeding < TypicalSamples || o.Seeding > PrincipalAxes:
		return fmt.Errorf("%w: seeding %d", ErrOption, o.Seeding)
	}
	if o.Start != nil {
		if rows, cols := o.Start.Dims(); rows != o.Atoms || cols != dim {
			return fmt.Errorf("%w: the first atoms are %d×%d, not %d×%d", ErrShape, rows, cols, o.Atoms, dim)
		}
	}
	return o.validateOutliers(samples)
}

func (o Options) validateOutliers(samples int) error {
	for _, x := range []float64{
		o.Eta, float64(o.NonZeros), o.Lambda, o.OutlierShare, o.Trim, o.Mu, float64(o.Steps), o.StepSize,
		float64(o.Rounds), o.Tolerance,
	} {
		if !(x >= 0) || math.IsInf(x, 0) {
			return fmt.Errorf("%w: %g is negative or not finite", ErrOption, x)
		}
	}
	switch {
	case o.OutlierShare >= 1 || (o.OutlierShare > 0 && o.Lambda > 0):
		return fmt.Errorf("%w: give either λ or a share of outliers below 1", ErrOption)
	case o.Trim >= 1:
		return fmt.Errorf("%w: trimming %g of the samples leaves none", ErrOption, o.Trim)
	case o.Solver < NodeWise || o.Solver > Accelerated || (o.Solver == NodeWise && o.StepSize > 0):
		return fmt.Errorf("%w: solver %d, with a step size of %g", ErrOption, o.Solver, o.StepSize)
	case o.Graph == nil && o.Mu > 0:
		return fmt.Errorf("%w: μ needs a graph", ErrOption)
	case o.Graph == nil:
		return nil
	case o.Graph.Len() != samples:
		return fmt.Errorf("%w: %d nodes for %d samples", ErrShape, o.Graph.Len(), samples)
	}
	return o.Graph.Validate()
}

func (o Options) graph(samples int) *graph.Graph { return cmp.Or(o.Graph, graph.New(samples)) }

func (o Options) step() outlier.Step {
	return outlier.Step{
		Proximal: o.Solver != NodeWise, Accelerated: o.Solver == Accelerated,
		Lambda: float32(min(cmp.Or(o.Lambda, math.MaxFloat32), math.MaxFloat32)), Mu: float32(o.Mu),
		Share: o.OutlierShare, Size: float32(o.StepSize),
	}
}
