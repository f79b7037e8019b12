package coarse

import (
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/detect/internal/sense/foreground"
)

const (
	// massPlaces is about how many places mass is measured at.
	massPlaces = 336
	// Foreground counts for liveFor after anything has moved at its place. So a patch of
	// light does not count, nor the gap where something stood.
	liveFor = 3 * time.Second
	// A speed is scaled down where less than fewBlocks of the pooled area moves, since
	// the motion cue measures small things better.
	fewBlocks = 0.1
)

// A massMeter measures how much moving foreground is round each place, in grey levels.
type massMeter struct {
	layout
	pool
	// share is one over the cells of a place.
	share float32
	// moved is the view's age when something last moved at each place.
	moved []time.Duration
}

func newMassMeter(grid core.Grid) massMeter {
	side := max(1, int(math.Round(math.Sqrt(float64(grid.Cells())/massPlaces))))
	l := newLayout(grid, side)
	return massMeter{
		layout: l, pool: newPool(l), share: 1 / float32(side*side), moved: make([]time.Duration, l.size.X*l.size.Y),
	}
}

// measure appends the cells that count.
func (m *massMeter) measure(cells []int, f *cue.Frame, kept float32) []int {
	for i := range f.Observations {
		if o := &f.Observations[i]; o.Weight > 0 {
			m.moved[m.placeOf[o.Cell]] = f.Age
		}
	}
	for cell, contrast := range f.Foreground {
		if contrast <= 0 {
			continue
		}
		if place := m.placeOf[cell]; f.Age-m.moved[place] <= liveFor {
			m.fresh[place] += m.share * contrast
			cells = append(cells, cell)
		}
	}
	m.advance(kept)
	return cells
}

// A speedMeter measures how fast the foreground round each place moves as a whole, in
// pixels a second. Its places are the cells of the reduced layer.
type speedMeter struct {
	layout
	weight, across, down pool
	speeds               []float32
	// previous holds the observations of the frame before.
	previous []flow.Observation
}

func newSpeedMeter(grid core.Grid) speedMeter {
	l := newLayout(grid, foreground.Reduction)
	return speedMeter{
		layout: l, weight: newPool(l), across: newPool(l), down: newPool(l), speeds: l.newMap(),
		previous: make([]flow.Observation, 0, l.size.X*l.size.Y),
	}
}

func (m *speedMeter) measure(f *cue.Frame, kept float32) {
	for i := range f.Coarse {
		o := &f.Coarse[i]
		if !m.follows(o) {
			continue
		}
		vx, vy := o.Velocity()
		m.weight.fresh[o.Cell] = o.Mass()
		m.across.fresh[o.Cell], m.down.fresh[o.Cell] = o.Mass()*vx, o.Mass()*vy
	}
	m.previous = append(m.previous[:0], f.Coarse...)
	for _, p := range m.pools() {
		p.advance(kept)
	}
	for place, weight := range m.weight.means {
		vx, vy := m.across.means[place], m.down.means[place]
		m.speeds[place] = foreground.Reduction * scalar.Sqrt(vx*vx+vy*vy) / (weight + fewBlocks)
	}
}

// follows reports whether something at or beside a block moved much like it in the frame
// before. A false match seldom comes twice, and one would outweigh all the true ones.
func (m *speedMeter) follows(o *flow.Observation) bool {
	const tolerance, noise = 0.5, 3 // a share of the speed, and reduced pixels a second
	vx, vy := o.Velocity()
	for i := range m.previous {
		p := &m.previous[i]
		cols, rows := int(p.Cell)%m.size.X-int(o.Cell)%m.size.X, int(p.Cell)/m.size.X-int(o.Cell)/m.size.X
		if cols*cols+rows*rows > 2 {
			continue
		}
		px, py := p.Velocity()
		if (px-vx)*(px-vx)+(py-vy)*(py-vy) < tolerance*tolerance*(vx*vx+vy*vy)+noise*noise {
			return true
		}
	}
	return false
}

func (m *speedMeter) pools() [3]*pool { return [...]*pool{&m.weight, &m.across, &m.down} }
