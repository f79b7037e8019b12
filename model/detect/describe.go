package detect

import (
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

const (
	// A descriptor starts with speedBins elements. Bin 1 is the usual speed, and
	// the bins are 1/binsPerSpread of the spread apart.
	speedBins, binsPerSpread = 8, 2.5
	// The descriptor's last two elements say how odd the place and the direction are.
	presenceElement, headingElement, elements = speedBins, speedBins + 1, speedBins + 2
	// These weigh the two against the speed bins, of which a sprinter fills several.
	presenceGain, headingGain = 1.5, 2
	// pathMemory is the time constant of the average along a block's path.
	pathMemory = 250 * time.Millisecond
)

// A describer gives each moving block a vector. Element k says how much of the
// 3×3 blocks around it moves at the k-th speed or faster, relative to the usual
// speed there, on average along its recent path.
//
// Unlike a plain histogram's, the residuals of all things that are too fast then
// point the same way, which is what the graph Laplacian needs, and they grow
// with the speed.
type describer struct {
	lattice *graph.Lattice
	blocks  []graph.Block
	own     []binned

	vectors, previous *core.Matrix
	// frames counts those since the first.
	frames int
}

// binned is what one block adds to the descriptors around it. Its weight is
// shared between two adjacent speed bins.
type binned struct {
	bin               int
	low, high         float32
	presence, heading float32
}

func (b binned) addTo(vector []float32, c float32) {
	vector[b.bin] += c * b.low
	vector[b.bin+1] += c * b.high
	vector[presenceElement] += c * b.presence
	vector[headingElement] += c * b.heading
}

func newDescriber(grid core.Grid) *describer {
	return &describer{lattice: graph.NewLattice(grid), vectors: new(core.Matrix), previous: new(core.Matrix)}
}

// forget makes the next frame the first.
func (d *describer) forget() {
	d.lattice.Advance(nil)
	d.frames = 0
}

// describe advances by one frame, and fills d.vectors with a row for each observation.
func (d *describer) describe(frame []observation, elapsed time.Duration, p *places) {
	seconds := float32(elapsed.Seconds())
	d.blocks, d.own = d.blocks[:0], d.own[:0]
	for _, o := range frame {
		vx, vy := o.velocity()
		d.blocks = append(d.blocks, graph.Block{
			Cell: int(o.Cell), DX: vx * seconds / core.BlockSide, DY: vy * seconds / core.BlockSide,
		})
		position := min(max(p.excess(o)/p.Spread*binsPerSpread+1, 0), speedBins-1)
		bin := min(int(position), speedBins-2)
		high := (position - float32(bin)) * o.weight()
		d.own = append(d.own, binned{
			bin: bin, low: o.weight() - high, high: high,
			presence: presenceGain * o.weight() * p.Presence[o.Cell],
			heading:  headingGain * o.weight() * p.oddHeading(o),
		})
	}
	d.lattice.Advance(d.blocks)

	d.vectors, d.previous = d.previous, d.vectors
	d.vectors.Reset(len(frame), elements)
	// At the start of a stream the average is a plain mean, not one with zeros.
	d.frames++
	kept := min(decay(elapsed, pathMemory), 1-1/float32(d.frames))
	fresh := (1 - kept) / 9 // blocks in a neighbourhood
	for i, own := range d.own {
		own.addTo(d.vectors.Row(i), fresh)
	}
	for _, e := range d.lattice.Spatial {
		d.own[e.To].addTo(d.vectors.Row(int(e.From)), fresh)
		d.own[e.From].addTo(d.vectors.Row(int(e.To)), fresh)
	}
	for i := range frame {
		v := d.vectors.Row(i)
		for bin := speedBins - 2; bin >= 0; bin-- {
			v[bin] += v[bin+1]
		}
	}
	for _, e := range d.lattice.Temporal {
		core.AddScaled(d.vectors.Row(int(e.From)), kept*e.Weight, d.previous.Row(int(e.To)))
	}
	for i, x := range d.vectors.Data {
		if x < negligible {
			d.vectors.Data[i] = 0
		}
	}
}

// negligible is where a decaying value is cut to zero. Left alone it would
// become a subnormal number, which is slow.
const negligible = 1e-6

// decay returns how much is left after a time, for a time constant.
func decay(elapsed, constant time.Duration) float32 {
	return float32(math.Exp(-float64(elapsed) / float64(constant)))
}
