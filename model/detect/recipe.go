package detect

import (
	"fmt"
	"slices"

	"github.com/oddcam/oddcam/model/detect/internal/motion"
	"github.com/oddcam/oddcam/model/detect/internal/scene"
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
	// Dictionary is that of movement. Without it a moving block scores by its speed alone.
	Dictionary Part = "dictionary"
	// Coarse is the cue of large things.
	Coarse Part = "coarse"
	// Scene and Hours are the cues of [UnusualScene] and [UnusualTime].
	Scene Part = "scene"
	Hours Part = "hours"
	// Recurrence is the long memory of movement at each place.
	Recurrence Part = "recurrence"
	// History is the record of peaks. Without it every threshold is extrapolated, and
	// the scene cue, which needs a record, is silent.
	History Part = "history"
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

func (r Recipe) validate() error {
	parts := []Part{Truncation, SpatialEdges, TemporalEdges, Outliers, Dictionary, Coarse, Scene, Hours, Recurrence, History}
	if r.Without != "" && !slices.Contains(parts, r.Without) {
		return fmt.Errorf("%q is not one of the parts %q", r.Without, parts)
	}
	if r.Descriptor != "" && r.Descriptor != Motion && (r.Descriptor != Pixels || r.Without == Dictionary) {
		return fmt.Errorf("the descriptor must be %s or, with a dictionary, %s", Motion, Pixels)
	}
	return nil
}

// truncation returns how many of the tracker's directions go unpenalised.
func (r Recipe) truncation() int {
	if r.Without == Truncation {
		return 0
	}
	return 1
}

func (r Recipe) motion() motion.Method {
	m := motion.DefaultMethod()
	if r.Descriptor == Pixels {
		m.Descriptor = motion.Pixels
	}
	switch r.Without {
	case SpatialEdges:
		m.SpatialWeight = 0
	case TemporalEdges:
		m.TemporalWeight = 0
	case Outliers:
		m.OutlierShare = 0
	case Dictionary:
		m.SpeedOnly = true
	case Recurrence:
		m.LongMemory = false
	}
	return m
}

func (r Recipe) scene() scene.Method {
	m := scene.DefaultMethod()
	switch r.Without {
	case SpatialEdges:
		m.SpatialWeight = 0
	case TemporalEdges:
		m.TemporalWeight = 0
	case Outliers:
		m = scene.Method{}
	}
	return m
}

// choose returns those of the judges that the recipe has.
func (r Recipe) choose(judges []*judge) []*judge {
	if r.Without == History {
		for _, j := range judges {
			j.perDay = 0
		}
	}
	return slices.DeleteFunc(judges, func(j *judge) bool { return j.name == string(r.Without) })
}
