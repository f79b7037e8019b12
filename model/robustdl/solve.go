package robustdl

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/internal/outlier"
)

// A Solver is a way to find O while the residuals R = Y − SD stay fixed, which is
// step (6c). All reach the same O. For graph weights W and degrees δ, they rest on
//
//	p = r + μ·(WO)ₙ
//
// and a step of any costs O((N + E)·M) for N samples of M values and E edges.
type Solver int

const (
	// NodeWise sets each o to p·max(0, 1 − λ/‖p‖) / (1 + μδₙ), its best value given
	// its neighbours. Doing so at all nodes at once never raises the objective, since
	// I + μ(diag δ + W) is positive definite. It is Proximal with a step size for each node.
	NodeWise Solver = iota
	// Proximal is Algorithm 2: the proximal gradient step (9), of size 1/Λ for
	// Λ = 1 + 2μ·max δ.
	Proximal
	// Accelerated is Proximal with Nesterov's momentum, as in Remark 2. It may raise
	// the objective for a step.
	Accelerated
)

// A Stop is why a solver stopped.
type Stop string

// The reasons to stop. A context that ends is an error.
const (
	Converged   Stop = "converged"
	OutOfRounds Stop = "out of rounds"
)

// A Solution is the outliers among some samples.
type Solution struct {
	// Outliers is O.
	Outliers *mat.Dense
	// Scores holds how strongly each sample stands out, and Lambda the λ that was
	// used. Once converged, the outliers are those whose score exceeds it.
	Scores []float64
	Lambda float64
	// Objective holds the objective after each round. While λ follows a share of
	// outliers it may rise.
	Objective []float64
	Stop      Stop
}

// IsOutlier reports whether the n-th sample's score exceeds λ.
func (s *Solution) IsOutlier(n int) bool { return s.Scores[n] > s.Lambda }

// record notes a round, and reports whether it changed little enough to be the last.
func (s *Solution) record(objective, tolerance float64) bool {
	s.Objective, s.Stop = append(s.Objective, objective), OutOfRounds
	if n := len(s.Objective); n > 1 && math.Abs(s.Objective[n-2]-objective) <= tolerance*objective {
		s.Stop = Converged
	}
	return s.Stop == Converged
}

func (s *Solution) finish(outliers *core.Matrix, step *outlier.Step) error {
	if last := s.Objective[len(s.Objective)-1]; math.IsNaN(last) || math.IsInf(last, 0) {
		return fmt.Errorf("%w: the objective overflowed: scale the samples down, or take smaller steps", ErrNotFinite)
	}
	s.Outliers, s.Lambda = outliers.Dense(), float64(step.Lambda)
	for _, score := range step.Scores {
		s.Scores = append(s.Scores, float64(score))
	}
	return nil
}

// SolveOutliers is step (6c) alone: it finds O for the residuals R = Y − SD, from
// zero. A round is one step of the solver. The options for atoms and codes play no part.
func SolveOutliers(ctx context.Context, residuals mat.Matrix, o Options) (*Solution, error) {
	r, err := load(residuals)
	if err != nil {
		return nil, err
	}
	if err := o.validateOutliers(r.Rows); err != nil {
		return nil, err
	}
	s := new(Solution)
	outliers := core.NewMatrix(r.Dims())
	g := o.graph(r.Rows)
	step := o.step()
	for range cmp.Or(o.Rounds, 1000) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step.Take(outliers, r, g, 0)
		if s.record(step.Cost(outliers, r, g), cmp.Or(o.Tolerance, 1e-7)) {
			break
		}
	}
	if err := s.finish(outliers, &step); err != nil {
		return nil, err
	}
	return s, nil
}
