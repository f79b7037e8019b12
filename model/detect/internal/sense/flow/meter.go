// Package flow measures how each block of the foreground moves.
package flow

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/foreground"
	"github.com/oddcam/oddcam/model/internal/raster"
)

const blockPixels = core.BlockSide * core.BlockSide

const (
	// fullArea is how many foreground pixels give a block its full weight.
	fullArea = 18
	// A match's cost is measured as a share of a wrong match's. A poor match nearby
	// calls for a scan, whose result must be clearly better still.
	goodMatch, poorMatch, clearlyBetter = 0.65, 0.7, 0.8
	scanRadius, scanStep                = 18, 3
	// In a shadow a wrong match costs less than clearTexture, and less than
	// shadowTexture times the whole of the foreground.
	clearTexture, shadowTexture = 8 * 4 * blockPixels, 0.6
	// What shifts by slowShift pixels or less in two frames is measured over both,
	// which is more exact.
	slowShift = 4

	// restingSpeed is in pixels a second.
	restingSpeed = 1.5
	// A scene is busy when busyBlocks move faster than busySpeed pixels a second.
	busyBlocks, busySpeed = 8, 4
	// When most of jumpBlocks or more speed up by jumpRatio from one frame to
	// the next, frames have been lost or the film has been cut.
	jumpBlocks, jumpRatio = 12, 1.55
)

// A Meter measures the velocity of moving blocks by matching the foreground
// against earlier ones.
type Meter struct {
	grid core.Grid
	// planes holds the latest foregrounds, newest first, and times says when
	// they were. Only the first known are of the present background.
	planes [3]*raster.Plane
	times  [3]time.Duration
	known  int

	blank   *raster.Plane
	matcher raster.Matcher
	// steps holds each cell's latest displacement over one frame, which is the
	// first guess for it and its neighbours.
	steps   []image.Point
	guesses []image.Point
	// speeds holds each cell's latest speed over one frame. Of those that can be
	// compared with the last frame's, some are faster.
	speeds           []float32
	compared, faster int

	bulk         *bulkMeter
	observations []Observation
}

// NewMeter returns a meter that has seen no frame.
func NewMeter(grid core.Grid) *Meter {
	m := &Meter{
		grid: grid, blank: raster.NewPlane(grid), bulk: newBulkMeter(grid),
		steps: make([]image.Point, grid.Cells()), speeds: make([]float32, grid.Cells()),
	}
	for i := range m.planes {
		m.planes[i] = raster.NewPlane(grid)
	}
	return m
}

// Reset makes the next frame the first.
func (m *Meter) Reset() {
	m.known, m.observations = 0, m.observations[:0]
	clear(m.speeds)
	clear(m.steps)
}

// Idle reports whether nothing moved in the last frame.
func (m *Meter) Idle() bool { return m.known > 1 && len(m.observations) == 0 }

// Busy reports whether things were clearly moving in the last frame.
func (m *Meter) Busy() bool {
	var n int
	for i := range m.observations {
		if o := &m.observations[i]; o.Weight > math.MaxUint8/2 && o.speed() > busySpeed {
			n++
		}
	}
	return n >= busyBlocks
}

// Measure returns the moving blocks of a frame, valid until the next. It fails
// for the first frame, and for one that does not follow on from the last.
func (m *Meter) Measure(f *foreground.Layer, now time.Duration) (frame []Observation, ok bool) {
	oldest := m.planes[len(m.planes)-1]
	copy(m.planes[1:], m.planes[:])
	copy(m.times[1:], m.times[:])
	m.planes[0], m.times[0] = oldest, now
	m.planes[0].Load(f.Sparse)
	m.known = min(m.known+1, len(m.planes))
	if m.known < 2 {
		return nil, false
	}

	m.observations = m.observations[:0]
	m.compared, m.faster = 0, 0
	for cell := range m.steps {
		if f.Area[cell] == 0 && m.speeds[cell] == 0 {
			continue // as for most cells
		}
		var texture, flatness float32
		if f.Moving(cell) {
			texture, flatness = m.texture(cell)
		}
		if texture == 0 {
			m.steps[cell], m.speeds[cell] = image.Point{}, 0
			continue
		}
		vx, vy, quality := m.follow(cell, texture)
		if vx*vx+vy*vy < restingSpeed*restingSpeed {
			continue // noise on something still would drag the usual speed down
		}
		mass := float32(min(f.Area[cell], fullArea)) / fullArea
		if weight := uint8(math.MaxUint8 * mass * quality); weight > 0 {
			m.observations = append(m.observations, Observation{
				Cell: uint16(cell), VX: quantise(vx), VY: quantise(vy), Weight: weight, Flatness: uint8(math.MaxUint8 * flatness),
			})
		}
	}
	if m.compared >= jumpBlocks && 2*m.faster > m.compared {
		m.known = 1
		clear(m.speeds)
		return nil, false
	}
	m.bulk.measure(m.observations, f.Area)
	return m.observations, true
}

// follow finds a block in the previous frame. The quality, from 0 to 1, says
// how much better that match is than a wrong one.
func (m *Meter) follow(cell int, texture float32) (vx, vy, quality float32) {
	match := &m.matcher
	match.StartAmong(m.planes[0], m.planes[1], cell, m.guess(cell))
	dx, dy := match.Descend()
	near, cost := match.Best, match.Cost
	if float32(cost) > poorMatch*texture {
		match.Scan(scanRadius, scanStep)
		farX, farY := match.Descend()
		if float32(match.Cost) < clearlyBetter*float32(cost) {
			dx, dy = farX, farY
		} else {
			match.Best, match.Cost = near, cost
		}
	}
	span := m.secondsTo(1)
	vx, vy = dx/span, dy/span
	speed := scalar.Sqrt(vx*vx + vy*vy)
	if m.speeds[cell] > busySpeed {
		m.compared++
		if speed > jumpRatio*m.speeds[cell] {
			m.faster++
		}
	}
	m.steps[cell], m.speeds[cell] = match.Best, speed

	span = m.secondsTo(2)
	if m.known > 2 && max(scalar.Abs(vx), scalar.Abs(vy))*span <= slowShift {
		match.Start(m.planes[0], m.planes[2], cell, image.Pt(scalar.Round(vx*span), scalar.Round(vy*span)))
		dx, dy = match.Descend()
		vx, vy = dx/span, dy/span
	}
	return vx, vy, scalar.Ramp(float32(match.Cost)/texture, 1, goodMatch)
}

// texture returns what a wrong match of a block's window costs, or zero if the
// window is smooth in some direction, like a cloud's shadow or the edges under it.
func (m *Meter) texture(cell int) (wrongCost, flatness float32) {
	const wrong = 6 // pixels
	a, b := m.matcher.Compare(m.planes[0], cell, image.Pt(wrong, 0), image.Pt(0, wrong))
	if least := min(a, b); least < clearTexture {
		m.matcher.Start(m.planes[0], m.blank, cell, image.Point{})
		if float32(least) < shadowTexture*float32(m.matcher.Cost) {
			return 0, 0
		}
	}
	across, down := float32(a), float32(b)
	return (across + down) / 2, down / (across + down + 1)
}

func (m *Meter) secondsTo(plane int) float32 {
	return float32((m.times[0] - m.times[plane]).Seconds())
}

func (m *Meter) guess(cell int) []image.Point {
	m.guesses = append(m.guesses[:0], image.Point{})
	at := m.grid.Locate(cell)
	for _, d := range [...]image.Point{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
		if near, ok := m.grid.Cell(at.X+d.X, at.Y+d.Y); ok && !slices.Contains(m.guesses, m.steps[near]) {
			m.guesses = append(m.guesses, m.steps[near])
		}
	}
	return m.guesses
}
