package motion

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/internal/outlier"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

// graphWeight is μ.
const graphWeight = 0.16

// A scorer says how strongly each block of a stream stands out from a baseline.
type scorer struct {
	method    Method
	baseline  *Baseline
	describer *describer
	lasso     sparse.Lasso
	allowlist allowlistCoder
	step      outlier.Step

	// The graph's nodes are the previous frame's blocks, whose outlier vectors
	// are fixed, and then this frame's. So nothing looks ahead.
	graph                      graph.Graph
	codes, residuals, outliers core.Matrix
	previous                   []float32
	fixed                      int
}

func newScorer(grid core.Grid, m Method) *scorer {
	return &scorer{
		method: m, describer: newDescriber(grid, m.Descriptor), lasso: sparse.Lasso{Sweeps: 8},
		allowlist: allowlistCoder{grid: grid, near: make([]bool, grid.Cells())},
	}
}

func (s *scorer) adopt(b *Baseline) {
	if s.baseline == nil {
		s.describer.join()
	}
	s.baseline = b
	s.lasso.SetDictionary(b.Atoms, b.Eta, s.method.Descriptor.nonNegative)
	s.lasso.Tolerance = b.Eta / 100
	s.allowlist.adopt(b)
	s.step.Lambda, s.step.Mu = b.Lambda, graphWeight
}

// reset makes the next frame the first.
func (s *scorer) reset() {
	s.describer.reset()
	s.previous = s.previous[:0]
}

// score returns the strength of each observation, valid until the next call.
func (s *scorer) score(m flow.Frame) []float32 {
	s.describer.describe(m, &s.baseline.Places)
	frame, elements := m.Observations, s.baseline.Atoms.Cols
	if s.method.SpeedOnly {
		return s.speeds()
	}
	s.fixed = len(s.previous) / elements
	s.graph.Reset()
	s.graph.AddNodes(s.fixed + len(frame))
	s.describer.lattice.AddTo(&s.graph, s.fixed, 0, s.method.SpatialWeight, s.method.TemporalWeight)

	s.residuals.Reset(s.graph.Len(), elements)
	fresh := s.fresh()
	copy(fresh.Data, s.describer.vectors.Data)
	s.codes.Reset(len(frame), s.baseline.Atoms.Rows)
	s.lasso.Code(&s.codes, &fresh)
	s.allowlist.apply(&s.baseline.Places, frame, &fresh, s.describer.lattice.Spatial)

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
		s.step.Scores = append(s.step.Scores, scalar.Sum(s.residuals.Row(i)[atoms:speedBins]))
	}
	s.allowlist.allowed = core.Zeros(s.allowlist.allowed, s.residuals.Rows)
	return s.step.Scores
}

// fresh returns the residuals of the latest frame, without copying.
func (s *scorer) fresh() core.Matrix { return s.residuals.Slice(s.fixed, s.residuals.Rows) }

// measure returns the way in which the latest frame's i-th observation is most unusual.
func (s *scorer) measure(i int) int { return s.method.Descriptor.measure(s.residuals.Row(s.fixed + i)) }
