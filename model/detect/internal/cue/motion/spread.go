package motion

import (
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/internal/raster"
)

const (
	// In what is usual at a place, the wider neighbourhood counts as priorWeight
	// observations.
	priorWeight = 100
	// spreadRadius is in cells.
	spreadRadius = 2.5
	// A place that few have crossed looks uniform, so none has less than narrowest
	// times the scene's spread.
	narrowest = 0.75
)

// A spreadMap holds how high one measure usually is at each cell, and how far above
// that it ordinarily goes. So it learns the perspective, and that some places
// see more variety than others.
type spreadMap struct {
	Mean, Spread []float32
}

// read returns by how many spreads a value is above the mean at a cell.
func (g *spreadMap) read(cell uint16, value float32) float32 {
	return (value - g.Mean[cell]) / g.Spread[cell]
}

func (g *spreadMap) valid(cells int) bool {
	return len(g.Mean) == cells && len(g.Spread) == cells && core.Finite(g.Mean) && core.Finite(g.Spread) &&
		slices.Min(g.Spread) > 0
}

// learnSpreadMap takes a spread to be twice the mean excess of the values that exceed
// their mean, which for a bell curve is at the 94th percentile. It is never below least.
func learnSpreadMap(
	grid core.Grid, segments []*flow.Segment, measure func(*flow.Observation) float32, least float32,
) spreadMap {
	var g spreadMap
	values, excesses := newField(grid), newField(grid)
	for o, weight := range thinned(segments) {
		values.add(o.Cell, weight, measure(o))
	}
	g.Mean = values.smooth(2.5*placeRadius, placeRadius)
	for o, weight := range thinned(segments) {
		if excess := measure(o) - g.Mean[o.Cell]; excess > 0 {
			excesses.add(o.Cell, weight, 2*excess)
		}
	}
	g.Spread = excesses.smooth(spreadRadius)
	least = max(least, narrowest*excesses.mean())
	for cell, spread := range g.Spread {
		g.Spread[cell] = max(spread, least)
	}
	return g
}

// A field adds up weighted values at each cell.
type field struct {
	grid          core.Grid
	sums, weights []float32
}

func newField(grid core.Grid) field {
	return field{grid, make([]float32, grid.Cells()), make([]float32, grid.Cells())}
}

func (f field) add(cell uint16, weight, value float32) {
	f.sums[cell] += weight * value
	f.weights[cell] += weight
}

func (f field) mean() float32 {
	return scalar.Sum(f.sums) / (scalar.Sum(f.weights) + scalar.Negligible)
}

// smooth returns the mean around each cell, within each radius in turn. Where
// little has been seen it leans on the one before, and first on the whole scene.
func (f field) smooth(radii ...float64) []float32 {
	means := slices.Repeat([]float32{f.mean()}, len(f.sums))
	for _, radius := range radii {
		sums, weights := slices.Clone(f.sums), slices.Clone(f.weights)
		raster.Blur(f.grid, sums, radius)
		raster.Blur(f.grid, weights, radius)
		for cell, prior := range means {
			means[cell] = (sums[cell] + priorWeight*prior) / (weights[cell] + priorWeight)
		}
	}
	return means
}
