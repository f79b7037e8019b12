package cue

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/event"
)

// Causes share an event only within a group. What lasts is kept apart from what passes
// it, or its long event would swallow theirs.
var (
	Passing = &event.Group{Index: 0, Reach: 8, Drift: 8}
	Lasting = &event.Group{Index: 1, Reach: 2, Stands: true}
	Timely  = &event.Group{Index: 2, Untimely: true}
	// Intruders keep close, so that one is not taken for more of a screen across the room.
	Intruding = &event.Group{Index: 3, Reach: 4, Drift: 8}
)

const (
	// PassingPatience is how long something that passes may go unseen.
	PassingPatience = 3 * time.Second
	// LastingPatience is longer, since what lasts is hidden by people who move about it.
	LastingPatience = 30 * time.Second
)

// The causes that more than one cue can find.
var (
	TooFast      = &event.Cause{Name: "too_fast", Group: Passing, Patience: PassingPatience, Crowd: crowdScatter}
	UnusualShape = &event.Cause{Name: "unusual_shape", Group: Passing, Patience: PassingPatience}
	crowdScatter = &event.Cause{
		Name: "crowd_scatter", Group: Passing, Patience: PassingPatience, Precedence: 1, Everywhere: true,
	}
)

// At returns a reading of one cell.
func At(grid core.Grid, cell, measure int, value float32, cause *event.Cause) Reading {
	at := grid.Locate(cell)
	return Reading{
		Cells: image.Rectangle{at, at.Add(image.Pt(1, 1))}, Cell: cell, Measure: measure, Value: value, Cause: cause,
	}
}

// Over returns a reading of some columns and rows.
func Over(grid core.Grid, cells image.Rectangle, measure int, value float32, cause *event.Cause) Reading {
	middle := cells.Min.Add(cells.Max).Div(2)
	return Reading{Cells: cells, Cell: middle.Y*grid.Cols + middle.X, Measure: measure, Value: value, Cause: cause}
}
