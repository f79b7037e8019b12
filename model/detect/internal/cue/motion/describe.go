package motion

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/internal/lattice"
)

// A vector of motion starts with speedBins elements, and then has one for each other
// way to be unusual.
const (
	speedBins = 8

	presenceElement = speedBins + iota - 1
	headingElement
	shapeElement
	elements
)

type vector = [elements]float32

const (
	// The usual speed is at bin usualBin, and a spread is binsPerSpread wide.
	usualBin, binsPerSpread = 1.7, 3
	// A spread of bulk moves a block by bulkBins: a quick body counts for more than
	// a quick limb.
	bulkBins = 0.4
	// When all that moves is on average more than calmCrowd spreads too fast, the
	// rest is added to each block.
	calmCrowd = 0.3
	// The gains weigh the other elements against the speed bins, of which a sprinter
	// fills several.
	presenceGain, headingGain, shapeGain = 1.5, 2, 3
	// pathMemory is the time constant of the average along a block's path.
	pathMemory = 300 * time.Millisecond
)

// Something out of place gains up to courseGain more as it keeps its course, from
// briefCourse to steadyCourse seconds. So even a small walker counts there.
const courseGain, briefCourse, steadyCourse = 8, 0.7, 1.5

// A describer gives each moving block a vector. Element k says how much of the
// 3×3 blocks around it moves at the k-th speed or faster, relative to the usual
// speed there, on average along its recent path.
//
// Unlike a plain histogram's, the residuals of all things that are too fast then
// point the same way, which is what the graph Laplacian needs, and they grow
// with the speed.
type describer struct {
	descriptor *Descriptor
	lattice    *lattice.Lattice
	courses    courses
	// shares holds one over the size of each cell's neighbourhood, which is smaller
	// at the border, where things enter.
	shares []float32
	blocks []lattice.Block
	// own holds what each block adds to the descriptors around it.
	own []vector

	vectors, previous *core.Matrix
	// crowd is the recent mean of all speeds, in spreads above the usual.
	crowd float32
	// frames counts those since the first.
	frames int
}

func newDescriber(grid core.Grid, descriptor *Descriptor) *describer {
	d := &describer{
		descriptor: descriptor, lattice: lattice.New(grid), courses: newCourses(grid),
		vectors: new(core.Matrix), previous: new(core.Matrix),
	}
	for cell := range grid.Cells() {
		at := grid.Locate(cell)
		cols, rows := float32(3), float32(3)
		if at.X == 0 || at.X == grid.Cols-1 {
			cols = 1.5 // not 2: what enters at a side is also cut off by it
		}
		if at.Y == 0 || at.Y == grid.Rows-1 {
			rows = 2
		}
		d.shares = append(d.shares, 1/(cols*rows))
	}
	return d
}

// reset makes the next frame the first.
func (d *describer) reset() {
	d.lattice.Advance(nil)
	d.courses.advance()
	d.frames, d.crowd = 0, 0
}

// join says that the next frame is in the middle of a stream, where nothing calls for haste.
// Its averages start from nothing, not from the noise of one frame.
func (d *describer) join() { d.frames = segmentFrames }

// describe advances by one frame, and fills d.vectors with a row for each observation.
func (d *describer) describe(m flow.Frame, p *places) {
	frame, elapsed := m.Observations, m.Elapsed
	// At the start of a stream an average is nearly a plain mean, not one with zeros.
	d.frames++
	d.courses.advance()
	kept := min(scalar.Decay(elapsed, pathMemory), 1-1/(float32(d.frames)+0.2))

	cellsPerPixel := float32(elapsed.Seconds()) / core.BlockSide
	d.blocks, d.own = d.blocks[:0], core.Zeros(d.own, len(frame))
	var speeds, weights float32
	for i := range frame {
		o := &frame[i]
		vx, vy := o.Velocity()
		d.blocks = append(d.blocks, lattice.Block{Cell: int(o.Cell), DX: vx * cellsPerPixel, DY: vy * cellsPerPixel})
		speed := p.Speed.read(o.Cell, o.LogSpeed())
		describeBlock(&d.own[i], o, speed+max(0, d.crowd-calmCrowd), p)
		if odd := p.Presence[o.Cell]; odd > 0 {
			kept := float32(d.courses.follow(o, elapsed).Seconds())
			d.own[i][presenceElement] += courseGain * o.Mass() * odd * scalar.Ramp(kept, briefCourse, steadyCourse)
		}
		speeds += o.Mass() * scalar.Clamp(speed, -1.5, 1.5)
		weights += o.Mass()
	}
	const fewBlocks = 10 // are no crowd
	d.crowd = kept*d.crowd + (1-kept)*speeds/(weights+fewBlocks)

	d.lattice.Advance(d.blocks)
	d.descriptor.fill(d, m, kept)
}

// pool averages over each block's neighbours, and with what it keeps of its past.
func (d *describer) pool(m flow.Frame, kept float32) {
	frame := m.Observations
	d.vectors, d.previous = d.previous, d.vectors
	d.vectors.Reset(len(frame), elements)
	for _, e := range d.lattice.Spatial {
		core.AddScaled(d.vectors.Row(int(e.From)), 1, d.own[e.To][:])
		core.AddScaled(d.vectors.Row(int(e.To)), 1, d.own[e.From][:])
	}
	for i := range frame {
		v, fresh := (*vector)(d.vectors.Row(i)), (1-kept)*d.shares[frame[i].Cell]
		for k, own := range &d.own[i] {
			v[k] = fresh * (v[k] + own)
		}
	}
	for _, e := range d.lattice.Temporal {
		core.AddScaled(d.vectors.Row(int(e.From)), kept*e.Weight, d.previous.Row(int(e.To)))
	}
	for i, x := range d.vectors.Data {
		d.vectors.Data[i] = scalar.Flush(x)
	}
}

// describeBlock describes a block as if it filled its neighbourhood. Its speed is
// in spreads above the usual.
func describeBlock(v *vector, o *flow.Observation, speed float32, p *places) {
	weight, bulk := o.Mass(), p.Bulk.read(o.Cell, o.LogBulk())
	position := usualBin + binsPerSpread*speed + bulkBins*scalar.Clamp(bulk, -1, 1)
	v[0] = weight
	for bin := 1; bin < speedBins && position > float32(bin-1); bin++ {
		v[bin] = weight * scalar.Clamp(position-float32(bin-1), 0, 1)
	}
	v[presenceElement] = presenceGain * weight * p.Presence[o.Cell]
	v[headingElement] = headingGain * weight * p.oddHeading(o)

	// People who walk together make a large body too. So an odd one is larger than
	// usual by oddBulk spreads and flatter as well, or else larger by upright more.
	const oddBulk, unseenBulk, upright = 0.4, 2.4, 1.9
	flat := scalar.Ramp(p.Flatness.read(o.Cell, o.LevelShare()), 0, 1)
	v[shapeElement] = shapeGain * weight * scalar.Ramp(bulk-upright*(1-flat), oddBulk, unseenBulk)
}
