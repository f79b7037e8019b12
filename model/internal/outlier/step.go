// Package outlier finds the outlier vectors O for fixed residuals R, on a graph with the
// weights W and the Laplacian L:
//
//	minimise ½‖R − O‖² + λ Σₙ‖oₙ‖ + (μ/2)·tr(OᵀLO)
//
// That is step (6c) of package robustdl, whose Solver describes the three ways to take it.
// Each rests on a node's pull, p = r + μ·(WO)ₙ.
package outlier

import (
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// A Step moves O towards the optimum. It owns its workspace and checks nothing, so it
// can run on every frame of a video.
type Step struct {
	// Proximal takes one step size for all nodes, in place of the best for each.
	// Accelerated adds Nesterov's momentum to that.
	Proximal, Accelerated bool
	// Lambda and Mu are λ and μ.
	Lambda, Mu float32
	// Share, if positive, has each step set Lambda so that this share of the
	// scores exceed it.
	Share float64
	// Size, if positive, takes the place of 1/Λ. Only a proximal step uses it.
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
func (s *Step) Restart() { s.momentum = 0 }

// Take takes one step. The two matrices have a row for each node of g. The
// first fixed nodes act on their neighbours but do not change, and score zero.
func (s *Step) Take(outliers, residuals *core.Matrix, g *graph.Graph, fixed int) {
	if s.Accelerated {
		s.extrapolate(outliers)
	}
	s.score(outliers, residuals, g, fixed)
	if s.Share > 0 {
		s.Lambda = core.Quantile(slices.Clone(s.Scores[fixed:]), 1-s.Share)
	}
	size := s.Size
	if s.Proximal && size == 0 {
		size = 1 / (1 + s.Mu*g.Bound())
	}
	for n := fixed; n < g.Len(); n++ {
		o := outliers.Row(n)
		p := s.pull.Row(n)
		stiffness := 1 + s.Mu*g.Degree(n)
		if s.Proximal {
			// The gradient (7a) is stiffness·o − p.
			core.Scale(o, 1-size*stiffness)
			core.AddScaled(o, size, p)
			sparse.ShrinkGroup(o, size*s.Lambda)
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

func (s *Step) score(outliers, residuals *core.Matrix, g *graph.Graph, fixed int) {
	s.pull.Set(residuals)
	s.Scores, s.support = core.Zeros(s.Scores, g.Len()), core.Zeros(s.support, g.Len())
	for n := range s.support {
		s.support[n] = !sparse.IsZero(outliers.Row(n))
	}
	if s.Mu > 0 {
		addNeighbours(&s.pull, s.Mu, g, outliers, s.support)
	}
	for n := fixed; n < g.Len(); n++ {
		s.Scores[n] = core.Norm(s.pull.Row(n))
	}
}

// extrapolate carries O on along its last step.
func (s *Step) extrapolate(outliers *core.Matrix) {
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

// Cost returns the terms of the objective that depend on O.
func (s *Step) Cost(outliers, residuals *core.Matrix, g *graph.Graph) float64 {
	var cost float64
	noise := make([]float32, residuals.Cols)
	for n := range residuals.Rows {
		copy(noise, residuals.Row(n))
		core.AddScaled(noise, -1, outliers.Row(n))
		cost += float64(core.Dot(noise, noise))/2 + float64(s.Lambda)*float64(core.Norm(outliers.Row(n)))
	}
	if s.Mu > 0 {
		cost += float64(s.Mu) / 2 * roughness(g, outliers)
	}
	return cost
}
