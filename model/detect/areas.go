package detect

import (
	"fmt"
	"math"

	"github.com/oddcam/oddcam/core"
)

// MaxZones is the number of zones that a camera can have.
const MaxZones = 64

// A Polygon lists corners as x and y, in fractions of the picture from its top
// left. So it holds at any resolution.
type Polygon [][2]float64

// A Zone is a named part of the picture with a sensitivity of its own. Where
// zones overlap, the most sensitive one counts.
type Zone struct {
	Name        string
	Polygon     Polygon
	Sensitivity float64
}

// A ZoneSet has bit i set for the i-th zone of the settings.
type ZoneSet uint64

// Has reports whether the i-th zone is in the set.
func (s ZoneSet) Has(i int) bool { return s&(1<<i) != 0 }

// Validate reports why p is not a polygon within the picture.
func (p Polygon) Validate() error {
	if len(p) < 3 {
		return fmt.Errorf("a polygon needs 3 corners, not %d", len(p))
	}
	for _, c := range p {
		if !(min(c[0], c[1]) >= 0 && max(c[0], c[1]) <= 1) {
			return fmt.Errorf("corner %v is outside the picture: give fractions from 0 to 1", c)
		}
	}
	return nil
}

func (p Polygon) contains(x, y float64) bool {
	inside := false
	for i, a := range p {
		b := p[(i+1)%len(p)]
		if (a[1] > y) != (b[1] > y) && x < a[0]+(y-a[1])/(b[1]-a[1])*(b[0]-a[0]) {
			inside = !inside
		}
	}
	return inside
}

// touches reports whether p covers any of a cell, to within a pixel or two.
func (p Polygon) touches(grid core.Grid, cell int) bool {
	block, size := grid.Bounds(cell), grid.Size()
	for y := block.Min.Y + 1; y < block.Max.Y; y += 2 {
		for x := block.Min.X + 1; x < block.Max.X; x += 2 {
			if p.contains(float64(x)/float64(size.X), float64(y)/float64(size.Y)) {
				return true
			}
		}
	}
	return false
}

// areas holds what the settings say of each cell.
type areas struct {
	ignored []bool
	zones   []ZoneSet
	// gain multiplies scores.
	gain []float32
}

func newAreas(grid core.Grid, s Settings) *areas {
	a := &areas{make([]bool, grid.Cells()), make([]ZoneSet, grid.Cells()), make([]float32, grid.Cells())}
	for cell := range grid.Cells() {
		for _, p := range s.Ignore {
			a.ignored[cell] = a.ignored[cell] || p.touches(grid, cell)
		}
		sensitivity := s.Sensitivity
		for i, z := range s.Zones {
			if z.Polygon.touches(grid, cell) {
				if a.zones[cell] == 0 || z.Sensitivity > sensitivity {
					sensitivity = z.Sensitivity
				}
				a.zones[cell] |= 1 << i
			}
		}
		a.gain[cell] = float32(math.Exp2(4 * (sensitivity - 0.5)))
	}
	return a
}
