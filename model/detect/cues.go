package detect

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/coarse"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/dwell"
	"github.com/oddcam/oddcam/model/detect/internal/hours"
	"github.com/oddcam/oddcam/model/detect/internal/motion"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
	"github.com/oddcam/oddcam/model/detect/internal/scene"
)

// The cues' shares add up to a little under two events a day, since a record of a few
// days understates how much days differ.
var (
	motionPolicy = policy{name: "motion", perDay: 0.5, filtered: true}
	coarsePolicy = policy{name: "coarse", perDay: 0.25, filtered: true}
	dwellPolicy  = policy{name: "dwell", perDay: 0.25}
	// Until it has seen the light of a whole day, the scene cue finds each hour's unusual.
	scenePolicy = policy{name: "scene", perDay: 0.5, silentFor: 23 * time.Hour, hysteresis: 0.5}
	hoursPolicy = policy{name: "hours", perDay: 0.25, hysteresis: 0.5}
)

// newJudges returns a judge for each cue that a recipe has, motion first.
func newJudges(grid core.Grid, areas *areas, recipe Recipe, v *view) []*judge {
	judges := []*judge{
		newJudge(grid, areas, v.motion, motionPolicy),
		newJudge(grid, areas, scene.New(grid, areas.ignored, recipe.scene()), scenePolicy),
		newJudge(grid, areas, coarse.New(grid, v.motion), coarsePolicy),
		newJudge(grid, areas, hours.New(grid), hoursPolicy),
		newJudge(grid, areas, dwellCue{v.dwell, v.motion}, dwellPolicy),
	}
	return recipe.choose(judges)
}

// A dwellCue is the cue of things that stay. The motion cue scores them, but they
// have a record of their own: in a room where things are often put down, their
// peaks would otherwise hide someone who runs.
type dwellCue struct {
	*dwell.Timer
	motion *motion.Cue
}

func (c dwellCue) Tail() *rarity.Tail { return c.motion.StayTail() }

func (c dwellCue) Score(*cue.Frame) []cue.Block { return c.motion.Stays() }

func (dwellCue) Learn(*cue.Frame, []image.Rectangle) error { return nil }

func (dwellCue) Interrupt() {}
