package detect

import (
	"fmt"
	"slices"
)

// A Part is a piece of the method that can be left out, to see what it earns.
type Part string

// The parts.
const (
	// Truncation leaves the tracker's strongest direction unpenalised.
	Truncation Part = "truncation"
	// SpatialEdges and TemporalEdges are those of the Laplacian.
	SpatialEdges  Part = "spatial-edges"
	TemporalEdges Part = "temporal-edges"
	// Outliers is the outlier term, without which the Laplacian has nothing to tie.
	Outliers Part = "outliers"
	// Dictionary is all of the scoring. Without it a block scores by its speed alone.
	Dictionary Part = "dictionary"
)

// A Descriptor is what a block's vector holds.
type Descriptor string

// The descriptors. The zero value stands for Motion.
const (
	Motion Descriptor = "motion"
	// Pixels is the paper's: the block's 64 grey levels. Every event is then an
	// [UnusualShape], and none can be marked normal.
	Pixels Descriptor = "pixels"
)

// A Recipe varies the method, for study. The zero value is the whole method.
type Recipe struct {
	Descriptor Descriptor
	Without    Part
}

func (r Recipe) elements() int {
	if r.Descriptor == Pixels {
		return blockPixels
	}
	return elements
}

func (r Recipe) validate() error {
	if parts := []Part{Truncation, SpatialEdges, TemporalEdges, Outliers, Dictionary}; r.Without != "" && !slices.Contains(parts, r.Without) {
		return fmt.Errorf("%q is not one of the parts %q", r.Without, parts)
	}
	if r.Descriptor != "" && r.Descriptor != Motion && (r.Descriptor != Pixels || r.Without == Dictionary) {
		return fmt.Errorf("the descriptor must be %s or, with a dictionary, %s", Motion, Pixels)
	}
	return nil
}

// weigh returns a part's weight, or zero if it is left out.
func (r Recipe) weigh(part Part, weight float32) float32 {
	if r.Without == part {
		return 0
	}
	return weight
}
