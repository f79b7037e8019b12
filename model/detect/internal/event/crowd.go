package event

import (
	"image"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

// A crowd is crowdThings or more separate things, with crowdShare of the moving blocks,
// in crowdFrames frames.
const crowdThings, crowdShare, crowdFrames = 3, 0.1, 3

// Each of them goes at 1.5 times the usual speed. Brisk walkers beside a cyclist are no crowd.
const crowdLogSpeed = 0.4

// scattering reports whether a track is named for a cause that can make a crowd, and is of many
// separate things and of much of what moves.
func (e *Tracker) scattering(t *track, f *sense.Frame) bool {
	isMember := func(i int) bool {
		p := &e.patches[i]
		return e.owners[i] == t && p.Cause == t.Cause && p.LogSpeedRatios >= crowdLogSpeed*float32(p.Fast)
	}
	var patches, blocks int
	for i, p := range e.patches {
		if isMember(i) {
			patches++
			blocks += p.Blocks
		}
	}
	if t.Cause.Crowd == nil || patches < crowdThings || float64(blocks) < crowdShare*float64(len(f.Observations)) {
		return false
	}
	// The limbs of someone near are many patches, but one foreground joins them.
	clear(e.reached)
	var things int
	for i, p := range e.patches {
		if isMember(i) && e.flood(p.Cell, f.Foreground) {
			things++
		}
	}
	return things >= crowdThings
}

// flood marks the foreground that is joined to a cell, and reports whether that is new. It
// crosses a gap of one cell, since parts of a person can match the background.
func (e *Tracker) flood(from int, foreground []float32) bool {
	if e.reached[from] {
		return false
	}
	e.reached[from] = true
	e.pending = append(e.pending[:0], from)
	for len(e.pending) > 0 {
		last := len(e.pending) - 1
		at := e.grid.Locate(e.pending[last])
		e.pending = e.pending[:last]
		for i := range 25 {
			if near, ok := e.grid.Cell(at.X+i%5-2, at.Y+i/5-2); ok && !e.reached[near] && foreground[near] > 0 {
				e.reached[near] = true
				e.pending = append(e.pending, near)
			}
		}
	}
	return true
}

func widened(box image.Rectangle, cells int) image.Rectangle {
	return box.Inset(-cells * core.BlockSide)
}
