// Package armed finds any real movement, for a place where there should be none. Real
// movement gets somewhere: rain and insects are too brief for that, and leaves and their
// shadows only sway. It has no measure for the memory to learn, so what is usual by day is found by night.
package armed

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/change"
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

// An intruder who rests is still flagged, so a pause means that the visit is over.
var cause = &event.Cause{
	Name: "armed", Group: cue.Passing, Precedence: 2, Patience: 2 * time.Second, Everywhere: true, Intrusion: true,
}

// A Cue implements [cue.Cue].
type Cue struct {
	grid core.Grid
	// paths has what has lately moved in each cell, and next is for the frame's observations.
	paths, next []path
	// entered marks the cells that the present intruder has moved through.
	entered  []bool
	filter   *cue.Filter
	readings []cue.Reading
}

// A path is how far some mass has come, in pixels.
type path struct{ mass, x, y float32 }

// New returns the cue of a grid.
func New(grid core.Grid) *Cue {
	return &Cue{grid: grid, filter: cue.NewFilter(grid), paths: make([]path, grid.Cells()), entered: make([]bool, grid.Cells())}
}

// Spec implements [cue.Cue].
func (*Cue) Spec() cue.Spec { return cue.Spec{Name: "armed", Moving: true} }

// Read implements [cue.Cue]. It reads the armed cells that move, and a value above 1 is real movement.
func (a *Cue) Read(f *cue.Frame) []cue.Reading {
	if f.Armed == nil {
		return nil
	}
	a.follow(f)
	a.readings = a.readings[:0]
	for i, p := range a.next {
		if cell := int(f.Observations[i].Cell); f.Armed[cell] {
			distance, body := scalar.Sqrt(p.x*p.x+p.y*p.y), a.around(a.grid.Locate(cell)).mass
			a.readings = append(a.readings, cue.At(a.grid, cell, 0, min(distance/leastDistance, body/leastBody, strongest), cause))
		}
	}
	a.filter.Apply(a.readings, f, harmless)
	if !f.Intruded {
		clear(a.entered)
	}
	for _, r := range a.readings {
		a.entered[r.Cell] = f.Intruded && (a.entered[r.Cell] || r.Value > harmless)
	}
	for _, t := range f.Things {
		a.readThing(t)
	}
	return a.readings
}

// readThing adds where an intruder rests, so that one visit is one event.
func (a *Cue) readThing(t change.Thing) {
	if t.Gone || t.Stay > longestRest {
		return
	}
	for row := t.Cells.Min.Y; row < t.Cells.Max.Y; row++ {
		for col := t.Cells.Min.X; col < t.Cells.Max.X; col++ {
			if cell := row*a.grid.Cols + col; a.entered[cell] {
				a.readings = append(a.readings, cue.At(a.grid, cell, 0, restingStrength, cause))
			}
		}
	}
}

// follow carries each moving block's path on from where it was a frame ago.
func (a *Cue) follow(f *cue.Frame) {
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
func (a *Cue) around(at image.Point) path {
	sum := path{mass: leastMass}
	for i := range 9 {
		if cell, ok := a.grid.Cell(at.X+i%3-1, at.Y+i/3-1); ok {
			p := a.paths[cell]
			sum = path{sum.mass + p.mass, sum.x + p.mass*p.x, sum.y + p.mass*p.y}
		}
	}
	return path{sum.mass, sum.x / sum.mass, sum.y / sum.mass}
}
