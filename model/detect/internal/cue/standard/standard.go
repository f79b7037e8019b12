// Package standard lists the cues that a detector has. A new cue is one package, and one line here.
package standard

import (
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/cue/armed"
	"github.com/oddcam/oddcam/model/detect/internal/cue/coarse"
	"github.com/oddcam/oddcam/model/detect/internal/cue/dwell"
	"github.com/oddcam/oddcam/model/detect/internal/cue/hours"
	"github.com/oddcam/oddcam/model/detect/internal/cue/motion"
	"github.com/oddcam/oddcam/model/detect/internal/cue/scene"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
)

// ErrTooLittleMotion is the [cue.Fitter]'s.
var ErrTooLittleMotion = motion.ErrTooLittleMotion

// The parts of the method, beside whole cues, that a [Recipe] can leave out. Package detect
// describes them.
const (
	SpatialEdges  = "spatial-edges"
	TemporalEdges = "temporal-edges"
	Outliers      = "outliers"
	Dictionary    = "dictionary"
	Recurrence    = "recurrence"
	History       = "history"
)

// A Recipe varies the method, for study.
type Recipe struct {
	// Without is a part, or the name of a cue.
	Without string
	// Pixels describes a moving block by its grey levels.
	Pixels bool
}

// New returns the cues of a view in the order in which they read a frame, and the one that is
// fitted. They read ignored afresh for each frame.
func New(grid core.Grid, ignored []bool, r Recipe) ([]cue.Cue, cue.Fitter) {
	moves, looks := r.methods()
	fitter := motion.New(grid, moves)
	all := []cue.Cue{fitter, coarse.New(grid)}
	if r.Without != scene.Name {
		all = append(all, scene.New(grid, ignored, looks), scene.NewLearned(grid, ignored, looks))
	}
	all = append(all, dwell.New(grid), hours.New(grid), armed.New(grid))
	return slices.DeleteFunc(all, func(c cue.Cue) bool { return c.Spec().Name == r.Without }), fitter
}

// NewHindsight returns the cue that can judge a recording by all of it.
var NewHindsight = scene.NewHindsight

// Memory returns the options of the recipe's memory.
func (r Recipe) Memory() memory.Options {
	return memory.Options{NoOccasions: r.Without == Recurrence, NoRecord: r.Without == History}
}

func (r Recipe) methods() (motion.Method, scene.Method) {
	moves, looks := motion.DefaultMethod(), scene.DefaultMethod()
	if r.Pixels {
		moves.Descriptor = motion.Pixels
	}
	switch r.Without {
	case SpatialEdges:
		moves.SpatialWeight, looks.SpatialWeight = 0, 0
	case TemporalEdges:
		moves.TemporalWeight, looks.BuildUp = 0, 0
	case Outliers:
		moves.OutlierShare, looks = 0, scene.Method{}
	case Dictionary:
		moves.SpeedOnly = true
	}
	return moves, looks
}

// Shorten leaves out of a view's sections what is most easily learned again, to save so many
// bytes if there is that much.
func Shorten(sections map[string][]byte, excess int) {
	moves := sections[motion.Name]
	sections[motion.Name] = motion.Shorten(moves, excess)
	if len(moves)-len(sections[motion.Name]) < excess {
		delete(sections, scene.LearnedName)
	}
}
