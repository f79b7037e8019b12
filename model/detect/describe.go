package detect

import (
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

const (
	// speedBins is the length of a descriptor. Bin 1 is the usual speed, and the
	// bins are 1/binsPerSpread of the spread apart.
	speedBins, binsPerSpread = 8, 2.5
	// speedNoise is in pixels a second.
	speedNoise = 3
	// A place's usual speed is a mean over placeRadius cells, in which the wider
	// neighbourhood counts as priorWeight observations.
	placeRadius, priorWeight = 3.5, 15
	// ordinaryShare of all movement is within one spread above the usual speed.
	ordinaryShare = 0.9
	// pathMemory is the time constant of the average along a block's path.
	pathMemory = 250 * time.Millisecond
)

// logSpeed is the logarithm of a block's speed, softened near zero, where a
// measurement is mostly noise.
func logSpeed(o observation) float32 { return float32(math.Log(float64(o.speed() + speedNoise))) }

// usualSpeeds returns the mean logSpeed around each cell, which learns the
// perspective. Where little has been seen it leans on a wider neighbourhood,
// and in the end on the whole scene.
func usualSpeeds(grid core.Grid, takes []*take) []float32 {
	sums, weights := make([]float32, grid.Cells()), make([]float32, grid.Cells())
	var sum, weight float64
	for _, t := range takes {
		for _, o := range t.Observations {
			w, speed := o.weight(), logSpeed(o)
			sums[o.Cell] += w * speed
			weights[o.Cell] += w
			sum, weight = sum+float64(w*speed), weight+float64(w)
		}
	}
	usual := make([]float32, grid.Cells())
	for cell := range usual {
		usual[cell] = float32(sum / max(weight, 1e-9))
	}
	s, w := make([]float32, grid.Cells()), make([]float32, grid.Cells())
	for _, sigma := range []float64{2.5 * placeRadius, placeRadius} {
		copy(s, sums)
		copy(w, weights)
		grid.Blur(s, sigma)
		grid.Blur(w, sigma)
		for cell := range usual {
			usual[cell] = (s[cell] + priorWeight*usual[cell]) / (w[cell] + priorWeight)
		}
	}
	return usual
}

// speedSpread returns how far above the usual logSpeed the quickest ordinary
// movement is. A crowd that mills about has a wider spread than one that files past.
func speedSpread(takes []*take, usual []float32) float32 {
	const steps, largest = 200, 2.0
	var histogram [steps]float64
	var total float64
	for _, t := range takes {
		for _, o := range t.Observations {
			excess := (logSpeed(o) - usual[o.Cell]) / largest * steps
			histogram[min(max(int(excess), 0), steps-1)] += float64(o.weight())
			total += float64(o.weight())
		}
	}
	step := 0
	for below := histogram[0]; below < ordinaryShare*total; below += histogram[step] {
		step++
	}
	return float32(step+1) / steps * largest
}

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

// binned is one block's weight, shared between two adjacent bins.
type binned struct {
	bin       int
	low, high float32
}

func (b binned) addTo(histogram []float32, c float32) {
	histogram[b.bin] += c * b.low
	histogram[b.bin+1] += c * b.high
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
func (d *describer) describe(frame []observation, elapsed time.Duration, n *norm) {
	seconds := float32(elapsed.Seconds())
	d.blocks, d.own = d.blocks[:0], d.own[:0]
	for _, o := range frame {
		vx, vy := o.velocity()
		d.blocks = append(d.blocks, graph.Block{
			Cell: int(o.Cell), DX: vx * seconds / core.BlockSide, DY: vy * seconds / core.BlockSide,
		})
		position := min(max((logSpeed(o)-n.UsualSpeed[o.Cell])/n.Spread*binsPerSpread+1, 0), speedBins-1)
		bin := min(int(position), speedBins-2)
		high := (position - float32(bin)) * o.weight()
		d.own = append(d.own, binned{bin, o.weight() - high, high})
	}
	d.lattice.Advance(d.blocks)

	d.vectors, d.previous = d.previous, d.vectors
	d.vectors.Reset(len(frame), speedBins)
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
