package detect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/cue/standard"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/detect/internal/sense/health"
)

// ErrTooLittleMotion means that the footage has not shown enough to learn from.
var ErrTooLittleMotion = standard.ErrTooLittleMotion

// A Frame is one grey picture of a stream.
type Frame struct {
	// Pix holds the rows of a picture of the detector's grid, with no padding.
	Pix []uint8
	// Number is how events refer to the frame.
	Number int
	// Time is the frame's place in the stream. Frames of video should be about
	// [Interval] apart. Those of a slow camera may be seconds or minutes apart.
	Time time.Duration
	// Clock is when the frame was filmed, in the camera's time zone. While it is
	// zero, nothing is learned or said of the time of day.
	Clock time.Time
	// Damaged says that the decoder complained of this frame.
	Damaged bool
	// Detail may be the same picture in colour, at its source's size, for a [Network] to name things in. It
	// must not change.
	Detail image.Image
}

// A Result is the verdict on one frame.
type Result struct {
	State State
	// Unfamiliar says that the picture is not of the learned view. If that goes
	// on, the state becomes Moved.
	Unfamiliar bool
	// Masked says that all of the picture is ignored. The state is then Covered.
	Masked bool
	// Hidden are the zones that lie wholly in what is ignored.
	Hidden ZoneSet
	// Dark says that it is too dark to see anyone.
	Dark bool
	// Slow says that frames come too far apart for movement to be measured. Only the cues
	// that need none are then watching: see [Detector.Cues].
	Slow bool
	// Score sums up the frame. Above 1 it is anomalous.
	Score float32
	// Blocks holds the score of each block that some cue finds anything in, by the
	// same measure.
	Blocks []BlockScore
	// Changes lists the events that this frame started, updated or ended.
	Changes []Change
	// Open lists the events that have started and not ended.
	Open []Event
	// Nearly is the score of what has come nearest to an event in this frame, if that is at
	// least 0.5 and has held for as long as an event must. [Detector.NearMiss] describes it.
	Nearly float32
	// Muted counts the repeats that have just ended without raising an event: they were
	// of something anchored, such as a web, that raised one within the last minutes.
	Muted int
	// Joined counts the things that have become part of the nearest event of their sort, since eight were open.
	Joined int
	// WantsDetail says that there is something to name. SkipsLabels says that the network was too busy for
	// the last look at it.
	WantsDetail, SkipsLabels bool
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
	network  Network

	health *health.Monitor
	pace   sense.Pace
	view   *view
	events *event.Tracker
	// images counts the calls of ProcessImage, and clock gives them a time of day.
	images int
	clock  imageClock
	// former holds earlier views, which were last looked for at returnChecked.
	former        []formerView
	returnChecked time.Duration
	verdicts      verdicts
	// nearest is the judge of the latest frame's near miss, and nearReading its reading.
	nearest     *judge
	nearReading *cue.Reading

	done func(Stage)

	// frame and withheld are of the latest frame.
	frame    cue.Frame
	withheld []image.Rectangle
	subjects []event.Subject
	open     []event.Event
	result   Result
	// blockAt maps a cell to its place in the result's blocks, plus one.
	blockAt []uint16
}

// New returns a detector that knows nothing yet. [GridFor] gives the grid for a source.
func New(grid core.Grid, settings Settings) (*Detector, error) {
	if err := errors.Join(checkGrid(grid), settings.Validate()); err != nil {
		return nil, err
	}
	areas := newAreas(grid, settings)
	view, err := newView(grid, areas.ignored, settings)
	if err != nil {
		return nil, err
	}
	return &Detector{
		grid: grid, settings: settings, areas: areas, done: func(Stage) {},
		health: health.New(grid, areas.ignored), view: view, events: event.NewTracker(grid),
		blockAt: make([]uint16, grid.Cells()), open: make([]event.Event, 0, event.MaxOpen),
		result: Result{Open: make([]Event, 0, event.MaxOpen), Changes: make([]Change, 0, 2*event.MaxOpen)},
	}, nil
}

func checkGrid(g core.Grid) error {
	if min(g.Cols, g.Rows) < 3 || max(g.Cols, g.Rows) > flow.MaxObservations || g.Cells() > flow.MaxObservations {
		return fmt.Errorf("a grid of %d×%d blocks is not from 3×3 up to %d in all", g.Cols, g.Rows, flow.MaxObservations)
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
	d.events.Rezone(func(zones uint64) uint64 { return uint64(ZoneSet(zones).renumber(d.settings.Zones, settings.Zones)) })
	settings.Recipe = d.settings.Recipe
	d.settings = settings.clone()
	d.view.adjust(d.settings)
	d.areas.set(d.grid, d.settings)
	return nil
}

// Process analyses the next frame. The result is valid until the next call on
// the detector. Once warm it allocates nothing, except to add some seconds of movement
// to its sample, to start a refit, to ask its network or to change its view.
//
// After an error that is [ErrRefit] the result is valid too, and the detector goes on
// with its last fit.
func (d *Detector) Process(f Frame) (*Result, error) {
	if size := d.grid.Size(); len(f.Pix) != size.X*size.Y {
		return nil, fmt.Errorf("a frame has %d pixels, not %d×%d", len(f.Pix), size.X, size.Y)
	}
	d.events.Begin()
	d.pace.Advance(f.Time)
	d.result.Refitted, d.result.Slow, d.result.Nearly = false, d.pace.Slow(), 0
	verdict := d.health.Check(f.Pix, f.Time, f.Damaged, d.view.sensor.Movement())
	if verdict == health.Usable && d.hasReturned(f) {
		verdict, d.health.Fault = health.OtherView, health.Moved
	}
	d.done(stageHealth)
	var err error
	switch verdict {
	case health.Usable, health.Still:
		err = d.analyse(f, verdict == health.Still)
	case health.Repeated: // the last result stands
	case health.Unusable:
		d.interrupt()
		d.view.sensor.Glimpse(d.picture(f, false))
		err = d.guard(f)
	case health.OtherView:
		err = d.changeView(f.Pix)
	}
	d.events.Expire(f.Time, d.pace.Period)
	d.reportEvents()
	d.result.State, d.result.Unfamiliar = d.state(), d.health.Unfamiliar()
	d.result.Masked, d.result.Hidden, d.result.Dark = d.health.Masked(), d.areas.hidden, d.health.Dark
	return &d.result, err
}

// Break tells the detector that its stream has ended or been lost, and returns
// the ends of the open events. What was learned stays, and the next frame may
// have any time and number.
func (d *Detector) Break() []Change {
	d.interrupt()
	d.clock.interrupt()
	d.health.Reset()
	d.view.sensor.Break()
	d.view.namer.Interrupt()
	d.pace = sense.Pace{}
	d.events.Begin()
	d.events.EndAll()
	d.reportEvents()
	return d.result.Changes
}

// Refit fits the movement seen so far at once, whether or not a refit is due. A slow camera
// has none to fit.
func (d *Detector) Refit(ctx context.Context) error {
	if d.result.Slow {
		return nil
	}
	return d.view.fitter.Refit(ctx)
}

// Purge removes the most unusual movement from what has been seen so far, about a
// fifth in all. Call it before [Detector.Refit] for footage that is full of
// anomalies: the dictionary would withstand them, but the usual speeds would not.
func (d *Detector) Purge(ctx context.Context) error { return d.view.fitter.Purge(ctx) }

// Close stops any refit that is running.
func (d *Detector) Close() { d.view.fitter.Close() }

// ErrRefit marks the failure of a refit.
var ErrRefit = cue.ErrRefit
