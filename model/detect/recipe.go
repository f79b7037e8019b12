package detect

import (
	"fmt"
	"slices"

	"github.com/oddcam/oddcam/model/detect/internal/motion"
	"github.com/oddcam/oddcam/model/detect/internal/scene"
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
//	recurrence      the long memory of movement at each place
//	history         the record of peaks, without which every threshold is extrapolated
//	                and the scene cue is silent
type Part string

const (
	partTruncation    Part = "truncation"
	partSpatialEdges  Part = "spatial-edges"
	partTemporalEdges Part = "temporal-edges"
	partOutliers      Part = "outliers"
	partDictionary    Part = "dictionary"
	partCoarse        Part = "coarse"
	partScene         Part = "scene"
	partHours         Part = "hours"
	partRecurrence    Part = "recurrence"
	partHistory       Part = "history"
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

func (r Recipe) motion() motion.Method {
	m := motion.DefaultMethod()
	if r.Descriptor == byPixels {
		m.Descriptor = motion.Pixels
	}
	switch r.Without {
	case partSpatialEdges:
		m.SpatialWeight = 0
	case partTemporalEdges:
		m.TemporalWeight = 0
	case partOutliers:
		m.OutlierShare = 0
	case partDictionary:
		m.SpeedOnly = true
	case partRecurrence:
		m.LongMemory = false
	}
	return m
}

func (r Recipe) scene() scene.Method {
	m := scene.DefaultMethod()
	switch r.Without {
	case partSpatialEdges:
		m.SpatialWeight = 0
	case partTemporalEdges:
		m.TemporalWeight = 0
	case partOutliers:
		m = scene.Method{}
	}
	return m
}

// choose returns those of the judges that the recipe has.
func (r Recipe) choose(judges []*judge) []*judge {
	if r.Without == partHistory {
		for _, j := range judges {
			j.perDay = 0
		}
	}
	return slices.DeleteFunc(judges, func(j *judge) bool { return j.name == string(r.Without) })
}
