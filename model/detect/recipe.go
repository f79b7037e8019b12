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

// A Recipe varies the method, for study. The zero value is the whole method.
type Recipe struct {
	Without Part
}

func (r Recipe) validate() error {
	if parts := []Part{Truncation, SpatialEdges, TemporalEdges, Outliers, Dictionary}; r.Without != "" && !slices.Contains(parts, r.Without) {
		return fmt.Errorf("%q is not one of the parts %q", r.Without, parts)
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
