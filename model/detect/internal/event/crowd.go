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
	e.bodies.Mark(func(cell int) bool { return f.Foreground[cell] > 0 })
	var things int
	for i, p := range e.patches {
		if isMember(i) && e.bodies.Flood(p.Cell) {
			things++
		}
	}
	return things >= crowdThings
}

func widened(box image.Rectangle, cells int) image.Rectangle {
	return box.Inset(-cells * core.BlockSide)
}
