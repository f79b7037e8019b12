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
	"github.com/oddcam/oddcam/model/internal/raster"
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
	// Someone rests in a block whose pixels differ by restingLevel on average.
	restingLevel = 30
	// They rest where they moved in their lastSteps.
	lastSteps = time.Second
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
	// entered is the age at which an intruder last moved through each cell.
	entered []time.Duration
	// before is the last calm picture with no intruder, and changes how far each cell is from that.
	// Something last moved at the age stirred.
	before   []uint8
	changes  []int32
	stirred  time.Duration
	filter   *cue.Filter
	readings []cue.Reading
}

// A path is how far some mass has come, in pixels.
type path struct{ mass, x, y float32 }

// New returns the cue of a grid.
func New(grid core.Grid) *Cue {
	return &Cue{
		grid: grid, filter: cue.NewFilter(grid), paths: make([]path, grid.Cells()),
		entered: make([]time.Duration, grid.Cells()), changes: make([]int32, grid.Cells()),
	}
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
	switch {
	case f.Intruded:
		a.readRest(f)
	case len(f.Observations) == 0 || a.before == nil:
		a.before = append(a.before[:0], f.Pix...)
	}
	return a.readings
}

// readRest adds the cells that the intruder entered last and that are not as they were, so that
// one visit is one event.
func (a *Cue) readRest(f *cue.Frame) {
	for _, r := range a.readings {
		if r.Value > harmless {
			a.entered[r.Cell], a.stirred = f.Age, f.Age
		}
	}
	if a.before == nil || f.Age-a.stirred > longestRest {
		return
	}
	raster.CompareBlocks(a.grid, a.changes, f.Pix, a.before)
	for cell, entered := range a.entered {
		if a.stirred-entered < lastSteps && a.changes[cell] > restingLevel*core.BlockSide*core.BlockSide {
			a.readings = append(a.readings, cue.At(a.grid, cell, 0, restingStrength, cause))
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
