package detect

import (
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
)

// A judge turns one cue's strengths into scores, by a threshold for each cell.
type judge struct {
	cue.Cue
	name  string
	areas *areas
	// thresholds were worked out from tail, unless that is nil.
	thresholds []float32
	tail       *rarity.Tail
}

func newJudge(name string, c cue.Cue, areas *areas) *judge {
	return &judge{Cue: c, name: name, areas: areas, thresholds: make([]float32, len(areas.sensitivity))}
}

// ready brings the thresholds up to date, and reports whether there are any.
func (j *judge) ready() bool {
	tail := j.Tail()
	if tail != nil && tail != j.tail {
		for cell, sensitivity := range j.areas.sensitivity {
			j.thresholds[cell] = tail.Level(sensitivity)
		}
	}
	j.tail = tail
	return tail != nil
}
