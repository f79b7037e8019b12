package detect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/core"
)

// ErrTooLittleMotion means that the footage has not shown enough to learn from.
var ErrTooLittleMotion = errors.New("too little moves in the footage to learn from")

// A Frame is one grey picture of a stream.
type Frame struct {
	// Pix holds the rows of a picture of the detector's grid, with no padding.
	Pix []uint8
	// Number is how events refer to the frame.
	Number int
	// Time is the frame's place in the stream. Frames should be about
	// [Interval] apart.
	Time time.Duration
	// Damaged says that the decoder complained of this frame.
	Damaged bool
}

// A Result is the verdict on one frame.
type Result struct {
	State State
	// Unfamiliar says that the picture is not of the learned view. If that goes
	// on, the state becomes Moved.
	Unfamiliar bool
	// Score sums up the frame. Above 1 it is anomalous.
	Score float32
	// Blocks holds the score of each block that moves or has overstayed, by the same measure.
	Blocks []BlockScore
	// Changes lists the events that this frame started, updated or ended.
	Changes []Change
	// Open lists the events that have started and not ended.
	Open []Event
	// Refitted says that a refit took effect after this frame.
	Refitted bool
}

// A BlockScore is the score of one cell of the grid.
type BlockScore struct {
	Cell  int
	Score float32
}

// Flagged reports whether the block is anomalous.
func (b BlockScore) Flagged() bool { return b.Score > 1 }

// A Detector watches one stream. It is not safe for concurrent use.
type Detector struct {
	grid     core.Grid
	settings Settings
	areas    *areas

	health     *health
	steadier   *steadier
	foreground *foreground
	motion     *motion
	stays      *stays
	scorer     *scorer
	learner    *learner
	events     *events
	// former is the model of an earlier view, if there was one.
	former *Model

	// analysed is the time of the last frame that was, if flowing.
	analysed      time.Duration
	flowing       bool
	marked, usual []observation
	pixels        []uint8
	result        Result
	done          func(Stage)
}

// New returns a detector that knows nothing yet. [core.FitGrid] with
// [WorkingPixels] gives the grid for a source.
func New(grid core.Grid, settings Settings) (*Detector, error) {
	if err := errors.Join(checkGrid(grid), settings.Validate()); err != nil {
		return nil, err
	}
	areas := newAreas(grid, settings)
	foreground, err := newForeground(grid, areas.ignored, settings.Recipe)
	if err != nil {
		return nil, err
	}
	return &Detector{
		grid: grid, settings: settings, areas: areas,
		health: newHealth(grid, areas.ignored), steadier: newSteadier(grid), foreground: foreground,
		motion: newMotion(grid), stays: newStays(grid, areas.ignored), scorer: newScorer(grid),
		learner: newLearner(grid, settings), events: newEvents(grid), done: func(Stage) {},
		result: Result{Open: make([]Event, 0, maxEvents)},
	}, nil
}

func checkGrid(g core.Grid) error {
	if min(g.Cols, g.Rows) < 3 || max(g.Cols, g.Rows) > takeObservations || g.Cells() > takeObservations {
		return fmt.Errorf("a grid of %d×%d blocks is not from 3×3 up to %d in all", g.Cols, g.Rows, takeObservations)
	}
	return nil
}

// Grid returns the grid that frames must fit.
func (d *Detector) Grid() core.Grid { return d.grid }

// Adjust changes the settings, but for the recipe, from the next frame on.
func (d *Detector) Adjust(settings Settings) error {
	if err := settings.Validate(); err != nil {
		return err
	}
	d.events.rezone(d.settings.Zones, settings.Zones)
	settings.Recipe = d.settings.Recipe
	d.settings = settings.clone()
	d.learner.settings = d.settings
	if d.areas.set(d.grid, d.settings); d.scorer.norm != nil {
		d.adopt(d.scorer.norm)
	}
	return nil
}

func (d *Detector) adopt(n *norm) {
	d.scorer.adopt(n)
	d.areas.calibrate(n.Tail)
}

// Process analyses the next frame. The result is valid until the next call on
// the detector. Once warm it allocates nothing, except to start a refit or to
// change its view.
func (d *Detector) Process(f Frame) (*Result, error) {
	if size := d.grid.Size(); len(f.Pix) != size.X*size.Y {
		return nil, fmt.Errorf("a frame has %d pixels, not %d×%d", len(f.Pix), size.X, size.Y)
	}
	d.events.begin()
	d.result.Refitted = false
	verdict := d.health.check(f, d.motion.busy())
	d.done(StageHealth)
	var err error
	switch verdict {
	case usable:
		err = d.analyse(f)
	case repeated: // the last verdict stands
	case unusable:
		d.interrupt()
	case relocated:
		err = d.changeView(f.Pix)
	}
	d.events.expire(f.Time)
	d.result.Open = d.events.appendOpen(d.result.Open[:0])
	d.result.State, d.result.Unfamiliar, d.result.Changes = d.state(), d.health.foreign.holding, d.events.changes
	return &d.result, err
}

func (d *Detector) state() State {
	switch {
	case d.health.fault != "":
		return d.health.fault
	case d.scorer.norm == nil:
		return Learning
	}
	return Watching
}

// Break tells the detector that its stream has ended or been lost, and returns
// the ends of the open events. What was learned stays, and the next frame may
// have any time and number.
func (d *Detector) Break() []Change {
	d.interrupt()
	d.health.forget()
	d.stays.forget()
	d.events.begin()
	d.events.endAll()
	return d.events.changes
}

// Refit fits everything seen so far at once, whether or not a refit is due.
func (d *Detector) Refit(ctx context.Context) error {
	norm, err := d.learner.fitNow(ctx)
	if err == nil {
		d.adopt(norm)
	}
	return err
}

// Close stops any refit that is running.
func (d *Detector) Close() { d.learner.stop() }
