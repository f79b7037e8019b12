// Package dwell is the cue of things that come and stay, such as a left bag, and of things that
// had long been there and are gone.
package dwell

import (
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/sense/change"
)

// Name is the cue's.
const Name = "dwell"

const (
	// Anything may stay for leastStay, and be away for leastAbsence.
	leastStay, leastAbsence = 25 * time.Second, 8 * time.Second
	// A thing is missed once it had settled, and in full once it had been there for familiar.
	familiar = 2 * time.Hour
	// With one portion of the day's events beside the network's four, a removal every few days would become usual.
	abreast = 0.75
)

// The measures.
const (
	arrival = iota
	removal
)

var causes = [...]*event.Cause{
	arrival: {
		Name: "stays_too_long", Group: cue.Lasting, Precedence: 1, Patience: cue.LastingPatience,
		Settles: change.Settles * 9 / 10,
	},
	removal: {
		Name: "gone", Group: cue.Lasting, Precedence: 1, Patience: cue.LastingPatience, Settles: leastAbsence, Unnamed: true,
	},
}

// A Cue implements [cue.Cue].
type Cue struct {
	grid     core.Grid
	readings []cue.Reading
}

// New returns the cue of a grid.
func New(grid core.Grid) *Cue { return &Cue{grid: grid} }

// Spec implements [cue.Cue].
func (*Cue) Spec() cue.Spec {
	measure := func(name string) memory.Measure {
		return memory.Measure{Name: name, Least: 0.018, Margin: 1.25, Fewest: 2, Most: 2, Abreast: abreast}
	}
	return cue.Spec{
		Name: Name, Measures: []memory.Measure{arrival: measure("arrival"), removal: measure("removal")}, Hold: 0.1,
	}
}

// Read implements [cue.Cue]. A thing's value is its clarity, weighed by how long it has
// stayed or had been there.
func (c *Cue) Read(f *cue.Frame) []cue.Reading {
	c.readings = c.readings[:0]
	for _, t := range f.Things {
		measure, least, weight := arrival, leastStay, stayWeight(t.Stay)
		if t.Gone {
			measure, least, weight = removal, leastAbsence, 2*growth(t.Before, change.Settles, familiar)
		}
		if t.Stay < least || weight <= 0 {
			continue
		}
		// What a slow camera has seen once may have been passing.
		sure := 1 - float32(math.Exp2(-float64(t.Stay)/float64(f.Elapsed)))
		r := cue.Over(c.grid, t.Cells, measure, sure*weight*t.Clarity, causes[measure])
		r.Stay = t.Stay - f.Elapsed/2 // it changed at some time between two frames
		c.readings = append(c.readings, r)
	}
	return c.readings
}

// stayWeight doubles from the least stay to the one that settles.
func stayWeight(stay time.Duration) float32 { return 1 + growth(stay, leastStay, change.Settles) }

// growth rises from 0 to 1 with the logarithm of a time, as that goes from one length to another.
func growth(d, from, to time.Duration) float32 {
	ratio := float64(min(max(d, from), to)) / float64(from)
	return float32(math.Log(ratio) / math.Log(float64(to)/float64(from)))
}
