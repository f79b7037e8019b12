package robustdl

import (
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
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

// An OutlierStep takes the steps of a [Solver]. It owns its workspace and checks
// nothing, so it can run on every frame of a video. [SolveOutliers] is the checked form.
type OutlierStep struct {
	Solver Solver
	// Lambda and Mu are λ and μ.
	Lambda, Mu float32
	// Share, if positive, has each step set Lambda so that this share of the
	// scores exceed it.
	Share float64
	// Size, if positive, takes the place of 1/Λ. NodeWise has no use for it.
	Size float32
	// Scores holds ‖p‖ for each node after a step. At the optimum a node is an
	// outlier exactly when its score exceeds λ.
	Scores []float32

	pull, previous core.Matrix
	support        []bool
	// momentum is FISTA's t, or zero before the first step.
	momentum float64
}

// Restart drops the momentum, as new residuals call for.
func (s *OutlierStep) Restart() { s.momentum = 0 }

// Take takes one step. The two matrices have a row for each node of g. The
// first fixed nodes act on their neighbours but do not change, and score zero.
func (s *OutlierStep) Take(outliers, residuals *core.Matrix, g *graph.Graph, fixed int) {
	if s.Solver == Accelerated {
		s.extrapolate(outliers)
	}
	s.score(outliers, residuals, g, fixed)
	if s.Share > 0 {
		s.Lambda = core.Quantile(slices.Clone(s.Scores[fixed:]), 1-s.Share)
	}
	size := s.Size
	if s.Solver != NodeWise && size == 0 {
		size = 1 / (1 + s.Mu*g.Bound())
	}
	for n := fixed; n < g.Len(); n++ {
		o := outliers.Row(n)
		p := s.pull.Row(n)
		stiffness := 1 + s.Mu*g.Degree(n)
		if s.Solver != NodeWise {
			// The gradient (7a) is stiffness·o − p.
			core.Scale(o, 1-size*stiffness)
			core.AddScaled(o, size, p)
			core.ShrinkGroup(o, size*s.Lambda)
			continue
		}
		if s.support[n] {
			clear(o)
		}
		if s.Scores[n] > s.Lambda {
			core.AddScaled(o, (1-s.Lambda/s.Scores[n])/stiffness, p)
		}
	}
}

func (s *OutlierStep) score(outliers, residuals *core.Matrix, g *graph.Graph, fixed int) {
	s.pull.Set(residuals)
	s.Scores, s.support = core.Zeros(s.Scores, g.Len()), core.Zeros(s.support, g.Len())
	for n := range s.support {
		s.support[n] = !core.IsZero(outliers.Row(n))
	}
	if s.Mu > 0 {
		g.AddNeighbours(&s.pull, s.Mu, outliers, s.support)
	}
	for n := fixed; n < g.Len(); n++ {
		s.Scores[n] = core.Norm(s.pull.Row(n))
	}
}

// extrapolate carries O on along its last step.
func (s *OutlierStep) extrapolate(outliers *core.Matrix) {
	if s.momentum == 0 {
		s.momentum = 1
		s.previous.Set(outliers)
		return
	}
	next := (1 + math.Sqrt(1+4*s.momentum*s.momentum)) / 2
	carry := float32((s.momentum - 1) / next)
	for i, o := range outliers.Data {
		outliers.Data[i], s.previous.Data[i] = o+carry*(o-s.previous.Data[i]), o
	}
	s.momentum = next
}

// cost returns the terms of the objective that depend on O.
func (s *OutlierStep) cost(outliers, residuals *core.Matrix, g *graph.Graph) float64 {
	var cost float64
	noise := make([]float32, residuals.Cols)
	for n := range residuals.Rows {
		copy(noise, residuals.Row(n))
		core.AddScaled(noise, -1, outliers.Row(n))
		cost += float64(core.Dot(noise, noise))/2 + float64(s.Lambda)*float64(core.Norm(outliers.Row(n)))
	}
	if s.Mu > 0 {
		cost += float64(s.Mu) / 2 * g.Roughness(outliers)
	}
	return cost
}
