package robustdl

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

// An OutlierStep improves the outlier vectors O while the residuals R = Y − SD
// stay fixed. It owns its workspace, so it can run on every frame of a video.
//
// It is the paper's proximal gradient step (9), with a step size for each node
// in place of 1/Λ. For graph weights W and degrees δ,
//
//	p = r + μ·(WO)ₙ
//	o = p·max(0, 1 − λ/‖p‖) / (1 + μδₙ)
//
// which minimises the objective over one node. Taking it at all nodes at once
// never raises the objective either, since I + μ(diag δ + W) is positive definite.
type OutlierStep struct {
	// Lambda and Mu are λ and μ.
	Lambda, Mu float32
	// Scores holds ‖p‖ for each node after a step. A node is an outlier exactly
	// when its score exceeds λ.
	Scores []float32

	pull    core.Matrix
	support []bool
}

// Take takes one step. The two matrices have a row for each node of g. The
// first fixed nodes act on their neighbours but do not change, and score zero.
func (s *OutlierStep) Take(outliers, residuals *core.Matrix, g *graph.Graph, fixed int) {
	s.pull.Rows, s.pull.Cols, s.pull.Data = residuals.Rows, residuals.Cols, append(s.pull.Data[:0], residuals.Data...)
	s.Scores, s.support = core.Zeros(s.Scores, g.Len()), core.Zeros(s.support, g.Len())
	for n := range s.support {
		s.support[n] = !core.IsZero(outliers.Row(n))
	}
	g.AddNeighbours(&s.pull, s.Mu, outliers, s.support)

	for n := fixed; n < g.Len(); n++ {
		o, p := outliers.Row(n), s.pull.Row(n)
		if s.Scores[n] = core.Norm(p); s.support[n] {
			clear(o)
		}
		if s.Scores[n] > s.Lambda {
			core.AddScaled(o, (1-s.Lambda/s.Scores[n])/(1+s.Mu*g.Degree(n)), p)
		}
	}
}
