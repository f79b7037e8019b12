package detect

import (
	"cmp"
	"fmt"
	"image"
	"iter"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

const (
	// maxZones is the number of zones that a camera can have, and of ignored parts.
	maxZones = 64

	maxCorners, maxZoneName, longestStay = 100, 100, 2 * time.Hour
)

// A Polygon lists corners as x and y, in fractions of the picture from its top
// left. So it holds at any resolution.
type Polygon [][2]float64

// A Zone is a named part of the picture. Where zones overlap, the most sensitive
// one counts.
type Zone struct {
	Name    string  `json:"name"`
	Polygon Polygon `json:"polygon"`
	// Sensitivity, if not nil, takes the place of the camera's.
	Sensitivity *float64 `json:"sensitivity,omitempty"`
	// Armed is [Settings.Armed] for this zone alone.
	Armed bool `json:"armed,omitempty"`
	// StaySeconds, if positive, has it tell only of intruders, and of what has stood in it for so long.
	StaySeconds float64 `json:"stay_seconds,omitempty"`
}

// A ZoneSet has bit i set for the i-th zone of the settings.
type ZoneSet uint64

// Has reports whether the i-th zone is in the set.
func (s ZoneSet) Has(i int) bool { return s&(1<<i) != 0 }

// renumber returns the same zones, by their places in another list.
func (s ZoneSet) renumber(from, to []Zone) (renumbered ZoneSet) {
	for i, zone := range to {
		was := slices.IndexFunc(from, func(z Zone) bool { return z.Name == zone.Name })
		if was < 0 { // it may have been renamed
			was = slices.IndexFunc(from, func(z Zone) bool { return slices.Equal(z.Polygon, zone.Polygon) })
		}
		if was >= 0 && s.Has(was) {
			renumbered |= 1 << i
		}
	}
	return renumbered
}

// Validate reports why p is not a polygon within the picture.
func (p Polygon) Validate() error {
	if len(p) < 3 || len(p) > maxCorners {
		return fmt.Errorf("a polygon needs 3 to %d corners, not %d", maxCorners, len(p))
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

// bounds returns the pixels of a grid that enclose p.
func (p Polygon) bounds(grid core.Grid) (r image.Rectangle) {
	for _, c := range p {
		x, y := int(c[0]*float64(grid.Size().X)), int(c[1]*float64(grid.Size().Y))
		r = r.Union(image.Rect(x, y, x+1, y+1))
	}
	return r
}

// cells yields the cells that p touches.
func (p Polygon) cells(grid core.Grid) iter.Seq[int] {
	return func(yield func(int) bool) {
		bounds := p.bounds(grid)
		for cell := range grid.Cells() {
			if grid.Bounds(cell).Overlaps(bounds) && p.touches(grid, cell) && !yield(cell) {
				return
			}
		}
	}
}

// areas holds what the settings say of each cell.
type areas struct {
	ignored     []bool
	zones       []ZoneSet
	sensitivity []float64
	// stays has the shortest of the zones' waits.
	stays    []time.Duration
	armed    []bool
	anyArmed bool
	// hidden are the zones with no cell that counts.
	hidden ZoneSet
}

func newAreas(grid core.Grid, s Settings) *areas {
	n := grid.Cells()
	a := &areas{
		ignored: make([]bool, n), zones: make([]ZoneSet, n), sensitivity: make([]float64, n), armed: make([]bool, n),
		stays: make([]time.Duration, n),
	}
	a.set(grid, s)
	return a
}

// set works in place, since other stages share a.ignored.
func (a *areas) set(grid core.Grid, s Settings) {
	clear(a.ignored)
	clear(a.zones)
	clear(a.stays)
	for _, p := range s.Ignore {
		for cell := range p.cells(grid) {
			a.ignored[cell] = true
		}
	}
	for cell := range a.sensitivity {
		a.sensitivity[cell], a.armed[cell] = s.Sensitivity, s.Armed
	}
	a.hidden = 1<<len(s.Zones) - 1
	for i, z := range s.Zones {
		own := *cmp.Or(z.Sensitivity, &s.Sensitivity)
		for cell := range z.Polygon.cells(grid) {
			if a.zones[cell] == 0 || own > a.sensitivity[cell] {
				a.sensitivity[cell] = own
			}
			if stay := time.Duration(z.StaySeconds * float64(time.Second)); a.zones[cell] == 0 || stay < a.stays[cell] {
				a.stays[cell] = stay
			}
			if !a.ignored[cell] {
				a.hidden &^= 1 << i
			}
			a.zones[cell] |= 1 << i
			a.armed[cell] = a.armed[cell] || z.Armed
		}
	}
	a.anyArmed = slices.Contains(a.armed, true)
}
