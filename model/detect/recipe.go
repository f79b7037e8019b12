package detect

import (
	"fmt"
	"slices"

	"github.com/oddcam/oddcam/model/detect/internal/cue/standard"
)

// A Part names a piece of the method that can be left out, to see what it earns:
//
//	truncation      leaves the tracker's strongest direction unpenalised
//	spatial-edges   the Laplacian's edges within a frame
//	temporal-edges  its edges between frames
//	outliers        the outlier term, without which the Laplacian has nothing to tie
//	dictionary      that of movement, without which a moving block scores by its speed alone
//	coarse          the cue of large things
//	scene           the cue of UnusualScene
//	hours           the cue of UnusualTime
//	recurrence      what each place has seen on separate occasions
//	history         the record of peaks, without which every threshold is at its floor
type Part string

const (
	partTruncation    Part = "truncation"
	partSpatialEdges  Part = standard.SpatialEdges
	partTemporalEdges Part = standard.TemporalEdges
	partOutliers      Part = standard.Outliers
	partDictionary    Part = standard.Dictionary
	partCoarse        Part = "coarse"
	partScene         Part = "scene"
	partHours         Part = "hours"
	partRecurrence    Part = standard.Recurrence
	partHistory       Part = standard.History
)

// A Descriptor names what a block's vector holds. The zero value stands for "motion".
// The other is the paper's, "pixels": the block's 64 grey levels. Every event is then
// an [UnusualShape], and none can be marked normal.
type Descriptor string

const (
	byMotion Descriptor = "motion"
	byPixels Descriptor = "pixels"
)

// A Recipe varies the method, for study. The zero value is the whole method.
type Recipe struct {
	Descriptor Descriptor
	Without    Part
}

func (r Recipe) validate() error {
	parts := []Part{
		partTruncation, partSpatialEdges, partTemporalEdges, partOutliers, partDictionary,
		partCoarse, partScene, partHours, partRecurrence, partHistory,
	}
	if r.Without != "" && !slices.Contains(parts, r.Without) {
		return fmt.Errorf("%q is not one of the parts %q", r.Without, parts)
	}
	if r.Descriptor != "" && r.Descriptor != byMotion && (r.Descriptor != byPixels || r.Without == partDictionary) {
		return fmt.Errorf("the descriptor must be %s or, with a dictionary, %s", byMotion, byPixels)
	}
	return nil
}

// truncation returns how many of the tracker's directions go unpenalised.
func (r Recipe) truncation() int {
	if r.Without == partTruncation {
		return 0
	}
	return 1
}

func (r Recipe) standard() standard.Recipe {
	return standard.Recipe{Without: string(r.Without), Pixels: r.Descriptor == byPixels}
}
