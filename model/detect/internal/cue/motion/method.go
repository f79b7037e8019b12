package motion

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/robustdl"
)

// A Method holds what a study of the cue may vary.
type Method struct {
	Descriptor *Descriptor
	// SpatialWeight is that of an edge to a neighbour, and TemporalWeight that of
	// all a block's edges to the frame before.
	SpatialWeight, TemporalWeight float32
	// OutlierShare of the sample's blocks may be outliers.
	OutlierShare float64
	// SpeedOnly scores blocks by their speed, with no dictionary.
	SpeedOnly bool
}

// DefaultMethod returns the whole method. A block's temporal edges weigh as much
// as all its spatial ones.
func DefaultMethod() Method {
	return Method{Descriptor: Movement, SpatialWeight: 1, TemporalWeight: 8, OutlierShare: 0.05}
}

// A Descriptor says what a block's vector holds, and how such vectors are fitted.
type Descriptor struct {
	size        int
	needsPixels bool
	nonNegative bool
	// fill sets d.vectors. An average over time keeps a share of its past.
	fill       func(d *describer, m flow.Frame, kept float32)
	firstAtoms func() *core.Matrix
	fitOptions func(vectors *core.Matrix) robustdl.Options
	// measure says which of the cue's a residual counts towards.
	measure func(residual []float32) int
}

// Movement describes a block by its speed, place, direction and shape.
var Movement = &Descriptor{
	size: elements, nonNegative: true,
	fill: (*describer).pool, firstAtoms: speedAtoms, fitOptions: movementOptions, measure: largestElement,
}

const (
	// atoms is as many as the ordinary speeds need. A spare one would go to
	// whatever is rare, and make it normal.
	atoms = 3
	// etaShare is η over the median length of a vector.
	etaShare = 0.1
)

// speedAtoms returns the vectors of blocks that move as one at each of the
// ordinary speeds. Starting from them keeps chance out of the fit.
func speedAtoms() *core.Matrix {
	first := core.NewMatrix(atoms, elements)
	for q := range atoms {
		for bin := range q + 1 {
			first.Row(q)[bin] = 1
		}
	}
	return first
}

func movementOptions(vectors *core.Matrix) robustdl.Options {
	lengths := make([]float32, vectors.Rows)
	for i := range lengths {
		lengths[i] = core.Norm(vectors.Row(i))
	}
	return robustdl.Options{
		Atoms: atoms, Start: speedAtoms(), Eta: float64(etaShare * core.Quantile(lengths, 0.5)), NonNegative: true,
	}
}

// largestElement returns the measure of the part of a vector that the dictionary explains least.
func largestElement(residual []float32) int {
	measure, most := speedMeasure, core.Norm(residual[:speedBins])
	for k, other := range residual[speedBins:] {
		if other > most {
			measure, most = 1+k, other
		}
	}
	return measure
}
