// Package armed finds any real movement, for a place where there should be none. Real
// movement gets somewhere: rain and insects are too brief for that, and leaves and their
// shadows only sway. Unlike a cue it learns nothing, so what is usual by day is found by night.
package armed

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/light"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// Movement is real once it has gone leastDistance pixels, counted at no more than
	// topSpeed a second. So it takes half a second at least.
	leastDistance, topSpeed = 12, 25
	// A block takes over the path of those that it came from, diluted by leastMass that has none.
	leastMass = 0.1
	// A snowflake gets somewhere too, but has less than leastBody of mass about it.
	leastBody = 1
	// A block is worth a look at harmless, and is never stronger than strongest.
	harmless, strongest = 0.5, 4
	// memory is the time constant with which a cell forgets what moved in it.
	memory = 200 * time.Millisecond
	// What has not stirred for longestRest is a thing that was left or moved.
	longestRest     = time.Minute
	restingStrength = 1.1
)

// A Finder is not safe for concurrent use.
type Finder struct {
	grid   core.Grid
	filter *light.Filter
	// paths has what has lately moved in each cell, and next is for the frame's observations.
	paths, next []path
	// entered marks the cells that the present intruder has moved through.
	entered []bool
	blocks  []cue.Block
}

// A path is how far some mass has come, in pixels.
type path struct{ mass, x, y float32 }

// New returns a finder for a grid.
func New(grid core.Grid) *Finder {
	return &Finder{grid: grid, filter: light.NewFilter(grid), paths: make([]path, grid.Cells()), entered: make([]bool, grid.Cells())}
}

// Find returns the moving blocks among the armed cells, valid until the next call. A strength
// above 1 is real movement. While there is an intruder it adds the blocks where that one
// rests, so that one visit is one event. Dwell says how long a thing has been at a cell.
func (a *Finder) Find(f *cue.Frame, armed []bool, intruded bool, dwell func(cell int) time.Duration) []cue.Block {
	a.follow(f)
	a.blocks = a.blocks[:0]
	for i, p := range a.next {
		if cell := int(f.Observations[i].Cell); armed[cell] {
			distance, body := scalar.Sqrt(p.x*p.x+p.y*p.y), a.around(a.grid.Locate(cell)).mass
			a.blocks = append(a.blocks, cue.Block{Cell: cell, Strength: min(distance/leastDistance, body/leastBody, strongest), Cause: cue.Armed})
		}
	}
	a.filter.Apply(a.blocks, f, harmless)
	if !intruded {
		clear(a.entered)
		return a.blocks
	}
	for _, b := range a.blocks {
		a.entered[b.Cell] = a.entered[b.Cell] || b.Strength > harmless
	}
	for cell, entered := range a.entered {
		if entered && dwell(cell) > 0 && dwell(cell) < longestRest {
			a.blocks = append(a.blocks, cue.Block{Cell: cell, Strength: restingStrength, Cause: cue.Armed})
		}
	}
	return a.blocks
}

// follow carries each moving block's path on from where it was a frame ago.
func (a *Finder) follow(f *cue.Frame) {
	seconds := float32(f.Elapsed.Seconds())
	a.next = a.next[:0]
	for i := range f.Observations {
		o := &f.Observations[i]
		vx, vy := o.Velocity()
		back := image.Pt(scalar.Round(vx*seconds/core.BlockSide), scalar.Round(vy*seconds/core.BlockSide))
		p := a.around(a.grid.Locate(int(o.Cell)).Sub(back))
		step := seconds * topSpeed / max(scalar.Sqrt(vx*vx+vy*vy), topSpeed)
		a.next = append(a.next, path{mass: o.Mass(), x: p.x + step*vx, y: p.y + step*vy})
	}
	kept := scalar.Decay(f.Elapsed, memory)
	for cell := range a.paths {
		a.paths[cell].mass = scalar.Flush(kept * a.paths[cell].mass)
	}
	for i, p := range a.next {
		a.paths[f.Observations[i].Cell] = p
	}
}

// around returns the mean path of the cells about a column and row.
func (a *Finder) around(at image.Point) path {
	sum := path{mass: leastMass}
	for i := range 9 {
		if cell, ok := a.grid.Cell(at.X+i%3-1, at.Y+i/3-1); ok {
			p := a.paths[cell]
			sum = path{sum.mass + p.mass, sum.x + p.mass*p.x, sum.y + p.mass*p.y}
		}
	}
	return path{sum.mass, sum.x / sum.mass, sum.y / sum.mass}
}
