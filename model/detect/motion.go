package detect

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

const (
	// fullArea is how many foreground pixels give a block its full weight.
	fullArea = 18
	// These are costs of a match, as shares of a wrong one's. A poor match nearby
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
	// When most of lurchBlocks or more speed up by lurchRatio from one frame to
	// the next, frames have been lost or the film has been cut.
	lurchBlocks, lurchRatio = 12, 1.55
)

// motion measures the velocity of moving blocks by matching the foreground
// against earlier ones.
type motion struct {
	grid core.Grid
	// planes holds the latest foregrounds, newest first, and times says when
	// they were. Only the first known are of the present background.
	planes [3]*core.Plane
	times  [3]time.Duration
	known  int

	blank   *core.Plane
	matcher core.Matcher
	// steps holds each cell's latest displacement over one frame, which is the
	// first guess for it and its neighbours.
	steps   []image.Point
	guesses []image.Point
	// paces holds each cell's latest speed over one frame. Of those that can be
	// compared with the last frame's, some have surged.
	paces            []float32
	compared, surged int

	bulk         *bulkMeter
	observations []observation
}

func newMotion(grid core.Grid) *motion {
	m := &motion{
		grid: grid, blank: core.NewPlane(grid), bulk: newBulkMeter(grid),
		steps: make([]image.Point, grid.Cells()), paces: make([]float32, grid.Cells()),
	}
	for i := range m.planes {
		m.planes[i] = core.NewPlane(grid)
	}
	return m
}

// forget makes the next frame the first.
func (m *motion) forget() {
	m.known, m.observations = 0, m.observations[:0]
	clear(m.paces)
	clear(m.steps)
}

// busy reports whether things were clearly moving in the last frame.
func (m *motion) busy() bool {
	var n int
	for i := range m.observations {
		if o := &m.observations[i]; o.Weight > math.MaxUint8/2 && o.speed() > busySpeed {
			n++
		}
	}
	return n >= busyBlocks
}

// measure returns the moving blocks of a frame, valid until the next. It fails
// for the first frame, and for one that does not follow on from the last.
func (m *motion) measure(f *foreground, now time.Duration) (frame []observation, ok bool) {
	oldest := m.planes[len(m.planes)-1]
	copy(m.planes[1:], m.planes[:])
	copy(m.times[1:], m.times[:])
	m.planes[0], m.times[0] = oldest, now
	m.planes[0].Load(f.sparse)
	if m.known = min(m.known+1, len(m.planes)); m.known < 2 {
		return nil, false
	}

	m.observations, m.compared, m.surged = m.observations[:0], 0, 0
	for cell := range m.steps {
		if f.area[cell] == 0 && m.paces[cell] == 0 {
			continue // as for most cells
		}
		var texture, flatness float32
		if f.moving(cell) {
			texture, flatness = m.texture(cell)
		}
		if texture == 0 {
			m.steps[cell], m.paces[cell] = image.Point{}, 0
			continue
		}
		vx, vy, quality := m.follow(cell, texture)
		if vx*vx+vy*vy < restingSpeed*restingSpeed {
			continue // noise on something still would drag the usual speed down
		}
		mass := float32(min(f.area[cell], fullArea)) / fullArea
		if weight := uint8(math.MaxUint8 * mass * quality); weight > 0 {
			m.observations = append(m.observations, observation{
				Cell: uint16(cell), VX: quantise(vx), VY: quantise(vy), Weight: weight, Flatness: uint8(math.MaxUint8 * flatness),
			})
		}
	}
	if m.compared >= lurchBlocks && 2*m.surged > m.compared {
		m.known = 1
		clear(m.paces)
		return nil, false
	}
	m.bulk.measure(m.observations, f.area)
	return m.observations, true
}

// follow finds a block in the previous frame. The quality, from 0 to 1, says
// how much better that match is than a wrong one.
func (m *motion) follow(cell int, texture float32) (vx, vy, quality float32) {
	match := &m.matcher
	match.StartAmong(m.planes[0], m.planes[1], cell, m.guess(cell))
	dx, dy := match.Descend()
	if near, cost := match.Best, match.Cost; float32(cost) > poorMatch*texture {
		match.Scan(scanRadius, scanStep)
		if farX, farY := match.Descend(); float32(match.Cost) < clearlyBetter*float32(cost) {
			dx, dy = farX, farY
		} else {
			match.Best, match.Cost = near, cost
		}
	}
	span := m.secondsTo(1)
	vx, vy = dx/span, dy/span
	pace := float32(math.Sqrt(float64(vx*vx + vy*vy)))
	if m.paces[cell] > busySpeed {
		if m.compared++; pace > lurchRatio*m.paces[cell] {
			m.surged++
		}
	}
	m.steps[cell], m.paces[cell] = match.Best, pace

	if span = m.secondsTo(2); m.known > 2 && max(abs(vx), abs(vy))*span <= slowShift {
		match.Start(m.planes[0], m.planes[2], cell, image.Pt(round(vx*span), round(vy*span)))
		dx, dy = match.Descend()
		vx, vy = dx/span, dy/span
	}
	return vx, vy, ramp(float32(match.Cost)/texture, 1, goodMatch)
}

// texture returns what a wrong match of a block's window costs, or zero if the
// window is smooth in some direction, like a cloud's shadow or the edges under it.
func (m *motion) texture(cell int) (wrongCost, flatness float32) {
	const wrong = 6 // pixels
	a, b := m.matcher.Compare(m.planes[0], cell, image.Pt(wrong, 0), image.Pt(0, wrong))
	if least := min(a, b); least < clearTexture {
		if m.matcher.Start(m.planes[0], m.blank, cell, image.Point{}); float32(least) < shadowTexture*float32(m.matcher.Cost) {
			return 0, 0
		}
	}
	across, down := float32(a), float32(b)
	return (across + down) / 2, down / (across + down + 1)
}

func (m *motion) secondsTo(plane int) float32 {
	return float32((m.times[0] - m.times[plane]).Seconds())
}

func (m *motion) guess(cell int) []image.Point {
	m.guesses = append(m.guesses[:0], image.Point{})
	at := m.grid.Locate(cell)
	for _, d := range [...]image.Point{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
		if near, ok := m.grid.Cell(at.X+d.X, at.Y+d.Y); ok && !slices.Contains(m.guesses, m.steps[near]) {
			m.guesses = append(m.guesses, m.steps[near])
		}
	}
	return m.guesses
}
