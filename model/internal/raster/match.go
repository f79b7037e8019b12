package raster

import (
	"image"
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
)

const (
	// Reach is the largest displacement that a [Matcher] considers, in pixels
	// along each axis.
	Reach = 40

	windowInset = (simd.WindowSide - core.BlockSide) / 2
	margin      = Reach + windowInset + 1
)

// A Plane is an image with a margin, so that a search never meets an edge.
type Plane struct {
	grid   core.Grid
	stride int
	pix    []uint8
}

// NewPlane returns a plane that holds [simd.Bias] everywhere.
func NewPlane(grid core.Grid) *Plane {
	size := grid.Size().Add(image.Pt(2*margin, 2*margin))
	return &Plane{grid, size.X, slices.Repeat([]uint8{simd.Bias}, size.X*size.Y)}
}

// Load copies in a frame of the grid's size.
func (p *Plane) Load(pix []uint8) {
	size := p.grid.Size()
	for y := range size.Y {
		copy(p.pix[(y+margin)*p.stride+margin:], pix[y*size.X:][:size.X])
	}
}

// A Matcher looks for where the 16×16 window round a block was in another
// plane. It keeps the best displacement so far: the one with the smallest sum
// of absolute differences, and the earliest among equals.
type Matcher struct {
	// Best is the displacement from the reference plane to the current one.
	Best image.Point
	// Cost is its sum of absolute differences.
	Cost int32

	window, reference []uint8
	stride, corner    int

	tried          []image.Point
	offsets, costs []int32
}

func (m *Matcher) turn(current, reference *Plane, cell int) {
	at := current.grid.Bounds(cell).Min.Add(image.Pt(margin-windowInset, margin-windowInset))
	m.stride, m.corner = current.stride, at.Y*current.stride+at.X
	m.window, m.reference = current.pix[m.corner:], reference.pix
}

// Start turns to a new block, and tries one displacement.
func (m *Matcher) Start(current, reference *Plane, cell int, guess image.Point) {
	m.turn(current, reference, cell)
	m.Best = withinReach(guess)
	offset, cost := [1]int32{m.offset(m.Best)}, [1]int32{}
	simd.Search(cost[:], m.window, m.reference, m.stride, offset[:])
	m.Cost = cost[0]
}

// Compare returns the costs of matching a block's window with its own plane at two
// displacements. It leaves the matcher to be started again.
func (m *Matcher) Compare(p *Plane, cell int, a, b image.Point) (costA, costB int32) {
	m.turn(p, p, cell)
	offsets, costs := [2]int32{m.offset(withinReach(a)), m.offset(withinReach(b))}, [2]int32{}
	simd.Search(costs[:], m.window, m.reference, m.stride, offsets[:])
	return costs[0], costs[1]
}

// StartAmong turns to a new block, and tries some displacements.
func (m *Matcher) StartAmong(current, reference *Plane, cell int, guesses []image.Point) {
	m.turn(current, reference, cell)
	m.Best, m.Cost = image.Point{}, math.MaxInt32
	for _, d := range guesses {
		m.queue(d)
	}
	m.compare()
}

// Scan tries every step-th displacement within radius of zero.
func (m *Matcher) Scan(radius, step int) {
	for y := -radius; y <= radius; y += step {
		for x := -radius; x <= radius; x += step {
			m.queue(image.Pt(x, y))
		}
	}
	m.compare()
}

// Descend walks downhill from the best displacement to a local minimum, and
// returns its position to a fraction of a pixel.
func (m *Matcher) Descend() (dx, dy float32) {
	steps := [...]image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}
	var offsets, costs [len(steps)]int32
	for {
		at := m.Best
		centre := m.offset(m.Best)
		stride := int32(m.stride)
		offsets = [...]int32{centre + 1, centre - 1, centre + stride, centre - stride}
		simd.Search(costs[:], m.window, m.reference, m.stride, offsets[:])
		lowest := min(costs[0], costs[1], costs[2], costs[3])
		if lowest >= m.Cost {
			return float32(at.X) + vertex(costs[0], m.Cost, costs[1]), float32(at.Y) + vertex(costs[2], m.Cost, costs[3])
		}
		m.Best, m.Cost = at.Add(steps[slices.Index(costs[:], lowest)]), lowest
		if m.Best != withinReach(m.Best) {
			m.Best = at
			return float32(at.X), float32(at.Y)
		}
	}
}

func withinReach(d image.Point) image.Point {
	return image.Pt(min(max(d.X, -Reach), Reach), min(max(d.Y, -Reach), Reach))
}

func (m *Matcher) offset(d image.Point) int32 { return int32(m.corner - d.Y*m.stride - d.X) }

// vertex locates the tip of the symmetric V through three costs, which is the
// shape that absolute differences have near a match.
func vertex(before, lowest, after int32) float32 {
	rise := max(before, after) - lowest
	if rise == 0 {
		return 0
	}
	return float32(before-after) / float32(2*rise)
}

func (m *Matcher) queue(d image.Point) {
	d = withinReach(d)
	m.tried = append(m.tried, d)
	m.offsets = append(m.offsets, m.offset(d))
}

func (m *Matcher) compare() {
	m.costs = slices.Grow(m.costs[:0], len(m.offsets))[:len(m.offsets)]
	simd.Search(m.costs, m.window, m.reference, m.stride, m.offsets)
	// Taking the minimum first, and its place after, avoids an unpredictable branch.
	lowest := m.Cost
	for _, cost := range m.costs {
		lowest = min(lowest, cost)
	}
	if lowest < m.Cost {
		m.Best, m.Cost = m.tried[slices.Index(m.costs, lowest)], lowest
	}
	m.tried, m.offsets = m.tried[:0], m.offsets[:0]
}
