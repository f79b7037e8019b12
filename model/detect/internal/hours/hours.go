// Package hours is the cue of the time of day: activity that is usual at some hours,
// at one when there has been none.
package hours

import (
	"errors"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	// The picture is divided into zoneCols×zoneRows zones.
	zoneCols, zoneRows = 4, 3
	zones              = zoneCols * zoneRows

	// activityMemory is the time constant of a zone's activity.
	activityMemory = 20 * time.Second
	// leastActivity is taken to be usual at any hour.
	leastActivity = 0.01
	// spill is the share of the busiest zone's usual activity that is allowed in every
	// zone: in a place that is in use, people do not keep to the same parts.
	spill = 0.25
)

// tail puts the default threshold at about five times the usual activity.
var tail = rarity.Tail{Start: 0.8, Scale: 0.65}

// An activity is the recent mean share of each zone's blocks that move.
type activity [zones]float32

func (a *activity) raise(to activity) {
	for zone, level := range to {
		a[zone] = max(a[zone], level)
	}
}

// A Cue implements [cue.Cue] and [cue.Markable].
type Cue struct {
	// zoneOf has each cell's zone, and cellShare is one over a zone's cells.
	zoneOf    []uint8
	cellShare float32

	calendar calendar
	activity activity
	// slot is that of the latest frame. If known, the calendar has enough days to
	// say what is usual then, and what is at the busiest time of a day.
	slot           slot
	known          bool
	usual, busiest activity

	// kept is of the latest event, and trusted holds those that were marked normal.
	kept    entry
	trusted []entry

	blocks []cue.Block
}

// New returns a cue that has learned nothing.
func New(grid core.Grid) *Cue {
	c := &Cue{cellShare: zones / float32(grid.Cells()), calendar: make(calendar, keptDays*slotsPerDay), blocks: make([]cue.Block, 0, grid.Cells())}
	for cell := range grid.Cells() {
		at := grid.Locate(cell)
		c.zoneOf = append(c.zoneOf, uint8(at.Y*zoneRows/grid.Rows*zoneCols+at.X*zoneCols/grid.Cols))
	}
	return c
}

// Tail implements [cue.Cue].
func (c *Cue) Tail() *rarity.Tail {
	if !c.known {
		return nil
	}
	return &tail
}

// Score implements [cue.Cue]. A moving block's strength is its zone's activity over
// what is usual at this hour.
func (c *Cue) Score(f *cue.Frame) []cue.Block {
	c.turnTo(slotAt(f.Clock))
	c.measure(f)
	c.blocks = c.blocks[:0]
	if !c.known {
		return nil
	}
	least := max(leastActivity, spill*slices.Max(c.usual[:]))
	for i := range f.Observations {
		if o := &f.Observations[i]; o.Weight > 0 {
			// What is more than any hour has seen is no matter of the hour.
			zone := c.zoneOf[o.Cell]
			strength := min(c.activity[zone], c.busiest[zone]) / max(c.usual[zone], least)
			c.blocks = append(c.blocks, cue.Block{Cell: int(o.Cell), Strength: strength, Cause: cue.UnusualTime})
		}
	}
	return c.blocks
}

func (c *Cue) turnTo(s slot) {
	if s == c.slot {
		return
	}
	c.slot = s
	c.usual, c.known = c.calendar.usual(s)
	c.busiest = c.calendar.busiest(s)
	c.allowTrusted()
}

func (c *Cue) measure(f *cue.Frame) {
	kept := scalar.Decay(f.Elapsed, activityMemory)
	for zone, a := range c.activity {
		c.activity[zone] = scalar.Flush(kept * a)
	}
	for i := range f.Observations {
		o := &f.Observations[i]
		c.activity[c.zoneOf[o.Cell]] += (1 - kept) * c.cellShare * o.Mass()
	}
}

// Learn implements [cue.Cue]. It learns from events too, or new opening hours would
// never become usual.
func (c *Cue) Learn(*cue.Frame, []image.Rectangle) error {
	if c.slot != noSlot {
		c.calendar.note(c.slot, c.activity)
	}
	return nil
}

// Interrupt implements [cue.Cue]. Activity outlasts a lost frame.
func (c *Cue) Interrupt() {}

// ByHour returns the mean activity in each hour of the day, as a share of the busiest one's, or
// −1 for an hour that has not been watched.
func (c *Cue) ByHour() []float32 {
	means, counts := make([]float32, 24), make([]float32, 24)
	for _, e := range c.calendar {
		if e.Slot == noSlot {
			continue
		}
		hour := int(e.Slot%slotsPerDay) * len(means) / slotsPerDay
		counts[hour]++
		means[hour] += (scalar.Sum(e.Peak[:]) - means[hour]) / counts[hour]
	}
	busiest := max(slices.Max(means), leastActivity)
	for hour := range means {
		means[hour] /= busiest
		if counts[hour] == 0 {
			means[hour] = -1
		}
	}
	return means
}

const sectionVersion = 1

// Save implements [section.Part].
func (c *Cue) Save() []byte {
	return section.Encode(sectionVersion, slices.DeleteFunc(slices.Clone(c.calendar), func(e entry) bool { return e.Slot == noSlot }))
}

// Restore implements [section.Part].
func (c *Cue) Restore(data []byte) error {
	var entries []entry
	if _, err := section.Decode(data, sectionVersion, &entries); err != nil {
		return err
	}
	for _, e := range entries {
		if e.Slot <= noSlot || !core.InRange(e.Peak[:]) {
			return errors.New("the calendar is out of range")
		}
		c.calendar.note(e.Slot, e.Peak)
	}
	return nil
}
