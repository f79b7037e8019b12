package detect

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	// graphWeight is μ. A spatial edge weighs 1, and a block's temporal edges
	// weigh temporalWeight together: as much as all its spatial ones.
	graphWeight, temporalWeight = 0.16, 8
	// levelMemory is the time constant with which a frame's level falls.
	levelMemory = 150 * time.Millisecond
)

// A norm is what one refit has learned. It never changes, so swapping one for
// the next is atomic.
type norm struct {
	Recipe Recipe
	Places places
	// Atoms is the dictionary, and Eta and Lambda are its η and λ.
	Atoms       *core.Matrix
	Eta, Lambda float32
	Tail        tail
	// Excuse, if not nil, is of the trusted takes, and Trusted is their fingerprint.
	Excuse  *excuse
	Trusted uint64
}

// A scorer says how strongly each block of a stream stands out from a norm.
type scorer struct {
	norm      *norm
	describer *describer
	lasso     core.Lasso
	excuser   excuser
	step      robustdl.OutlierStep

	// The graph's nodes are the previous frame's blocks, whose outlier vectors
	// are fixed, and then this frame's. So nothing looks ahead.
	graph                      graph.Graph
	codes, residuals, outliers core.Matrix
	previous                   []float32
	fixed                      int
}

func newScorer(grid core.Grid) *scorer {
	return &scorer{describer: newDescriber(grid), lasso: core.Lasso{Sweeps: 8}}
}

func (s *scorer) adopt(n *norm) {
	s.norm = n
	s.lasso.SetDictionary(n.Atoms, n.Eta, n.Recipe.Descriptor != Pixels)
	s.lasso.Tolerance = n.Eta / 100
	s.excuser.adopt(n)
	s.step.Lambda, s.step.Mu = n.Lambda, graphWeight
}

// forget makes the next frame the first.
func (s *scorer) forget() {
	s.describer.forget()
	s.previous = s.previous[:0]
}

// score returns the strength of each observation, valid until the next call.
func (s *scorer) score(m moment) []float32 {
	s.describer.describe(m, s.norm)
	frame, recipe, elements := m.blocks, s.norm.Recipe, s.norm.Atoms.Cols
	if recipe.Without == Dictionary {
		return s.speeds()
	}
	s.fixed = len(s.previous) / elements
	s.graph.Reset()
	s.graph.AddNodes(s.fixed + len(frame))
	s.describer.lattice.AddTo(&s.graph, s.fixed, 0, recipe.weigh(SpatialEdges, 1), recipe.weigh(TemporalEdges, temporalWeight))

	s.residuals.Reset(s.graph.Len(), elements)
	fresh := s.fresh()
	copy(fresh.Data, s.describer.vectors.Data)
	s.codes.Reset(len(frame), s.norm.Atoms.Rows)
	s.lasso.Code(&s.codes, &fresh)
	s.excuser.apply(&fresh, s.describer.lattice.Spatial)

	s.outliers.Reset(s.graph.Len(), elements)
	copy(s.outliers.Data, s.previous)
	for range 2 { // the first step spreads outliers in time, the second in space
		s.step.Take(&s.outliers, &s.residuals, &s.graph, s.fixed)
	}
	s.previous = append(s.previous[:0], s.outliers.Data[len(s.previous):]...)
	return s.step.Scores[s.fixed:]
}

// speeds scores each block by how much of it is well above the usual speed.
func (s *scorer) speeds() []float32 {
	s.residuals, s.step.Scores = *s.describer.vectors, s.step.Scores[:0]
	for i := range s.residuals.Rows {
		s.step.Scores = append(s.step.Scores, sum(s.residuals.Row(i)[atoms:speedBins]))
	}
	s.excuser.excused = core.Zeros(s.excuser.excused, s.residuals.Rows)
	return s.step.Scores
}

// fresh returns the residuals of the latest frame, without copying.
func (s *scorer) fresh() core.Matrix { return s.residuals.Slice(s.fixed, s.residuals.Rows) }

// cause says which part of the i-th observation's descriptor the dictionary
// explains least.
func (s *scorer) cause(i int) Cause {
	if s.norm.Recipe.Descriptor == Pixels {
		return UnusualShape
	}
	residual := s.residuals.Row(s.fixed + i)
	cause, most := TooFast, core.Norm(residual[:speedBins])
	for k, other := range [...]Cause{UnusualPlace, WrongDirection, UnusualShape, StaysTooLong} {
		if residual[speedBins+k] > most {
			cause, most = other, residual[speedBins+k]
		}
	}
	return cause
}

// hold returns a frame's level: that of its strongest block, or what is left of
// the last level. It bridges the moment in which one thing hides another.
func hold(level, strongest float32, elapsed time.Duration) float32 {
	if level *= decay(elapsed, levelMemory); level < negligible {
		return strongest
	}
	return max(level, strongest)
}
