package rpca

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
)

// probeRun is how many adjacent values are probed together. They share a cache
// line, so they cost little more than one.
const probeRun = 8

// probe is the part of a sample, and of the basis, from which the sample's
// coefficients are found.
type probe struct {
	starts []int // of each run
	run    int
	scale  float64 // from a sum over the probes to one over all values

	z, weights, ones []float32
	basis            *core.Matrix

	normal         square
	previous, step []float64
	negated        []float32
}

func newProbe(dim int, o Options) probe {
	p := probe{starts: []int{0}, run: dim}
	if runs := (o.Probes + probeRun - 1) / probeRun; runs > 0 && 2*runs*probeRun <= dim {
		p.starts, p.run = make([]int, runs), probeRun
		rng := rand.New(new(rand.PCG))
		for i := range p.starts {
			// The jitter keeps the runs from lining up in the columns of an image.
			p.starts[i] = i*dim/runs + probeRun*rng.IntN(dim/runs/probeRun)
		}
	}
	n := len(p.starts) * p.run
	p.scale = float64(dim) / float64(n)
	p.z = make([]float32, n)
	p.weights = make([]float32, n)
	p.ones = slices.Repeat([]float32{1}, n)
	p.basis = core.NewMatrix(o.Rank, n)
	p.normal = newSquare(o.Rank)
	p.previous = make([]float64, o.Rank)
	p.step = make([]float64, o.Rank)
	p.negated = make([]float32, o.Rank)
	return p
}

func gatherSample[T uint8 | float32](p *probe, z []T) {
	for i, start := range p.starts {
		run := p.z[i*p.run:][:p.run]
		for k, x := range z[start:][:len(run)] {
			run[k] = float32(x)
		}
	}
}

func (p *probe) gatherBasis(basis *core.Matrix) {
	for j := range basis.Rows {
		to, from := p.basis.Row(j), basis.Row(j)
		if p.run != probeRun {
			copy(to, from)
			continue
		}
		for i, start := range p.starts {
			run := [probeRun]float32(from[start:])
			*(*[probeRun]float32)(to[i*probeRun:]) = run
		}
	}
}

// gram sets the upper triangle of dst to Bᵀ·diag(weights)·B, and zeroes the rest.
func (p *probe) gram(dst square, weights []float32) {
	clear(dst.Data)
	for i := range dst.Rows {
		for j := i; j < dst.Rows; j++ {
			dst.row(i)[j] = p.scale * float64(simd.WeightedDot(weights, p.basis.Row(i), p.basis.Row(j)))
		}
	}
}

// fit improves r by reweighted least squares. Alternating between r and e
// instead would move the fit by at most limit in each round. It reports whether r
// settled within so many.
func (p *probe) fit(r []float64, ridge square, limit float32, rounds int) bool {
	for range rounds {
		copy(p.weights, p.z)
		simd.Combine(p.weights, p.basis.Data, p.basis.Cols, narrow(p.negated, -1, r))
		simd.HuberWeights(p.weights, p.weights, limit)

		p.gram(p.normal, p.weights)
		floats.Add(p.normal.Data, ridge.Data)
		if !p.normal.cholesky() {
			return false
		}
		copy(p.previous, r)
		for j := range r {
			r[j] = p.scale * float64(simd.WeightedDot(p.weights, p.basis.Row(j), p.z))
		}
		p.normal.solve(r)

		// The basis is nearly orthonormal, so this is the mean square change of Br.
		floats.SubTo(p.step, r, p.previous)
		const tolerance = 0.02
		if floats.Dot(p.step, p.step)/(p.scale*float64(len(p.z))) < float64(tolerance*tolerance*limit*limit) {
			return true
		}
	}
	return false
}
