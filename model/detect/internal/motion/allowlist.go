package motion

import (
	"context"
	"encoding/binary"
	"hash/fnv"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	// trustedAtoms is the size of the dictionary of what has been marked normal.
	trustedAtoms = 4
	// Something is allowed in full up to the bulk that an example stayed under for
	// trustedShare of its frames, and not at all from tooBulky times that.
	trustedShare, tooBulky = 0.9, 1.75
)

// An allowlist explains what the dictionary cannot, but has been marked normal.
// Block by block a cart moves like a cyclist, so it holds only up to their bulk.
type allowlist struct {
	Atoms *core.Matrix
	Bulk  float32
}

// allowlist learns from what a baseline leaves unexplained in trusted segments, none of
// which may be an outlier. It returns nil if that is nothing.
func (f fitter) allowlist(ctx context.Context, trusted []*flow.Segment, b *Baseline) (*allowlist, error) {
	s := f.scorer(b)
	residuals, a := &core.Matrix{Cols: elements}, new(allowlist)
	var components components
	for _, t := range trusted {
		s.reset()
		var largest []float32
		for m := range t.Replay() {
			s.score(m)
			fresh := s.fresh()
			var top float32
			for i, bulk := range components.measure(&fresh, s.describer.lattice.Spatial) {
				top = max(top, bulk)
				if bulk > 0 {
					residuals.Rows, residuals.Data = residuals.Rows+1, append(residuals.Data, fresh.Row(i)...)
				}
			}
			if top > 0 {
				largest = append(largest, top)
			}
		}
		a.Bulk = max(a.Bulk, core.Quantile(largest, trustedShare))
	}
	if residuals.Rows == 0 {
		return nil, nil
	}
	fit, err := robustdl.Fit(ctx, residuals, robustdl.Options{
		Atoms: trustedAtoms, Seeding: robustdl.AnySamples, Eta: float64(b.Eta), NonNegative: true, Rounds: fitRounds,
	})
	if err != nil {
		return nil, err
	}
	a.Atoms = core.MatrixOf(fit.Atoms)
	return a, nil
}

func (a *allowlist) valid() bool {
	return validAtoms(a.Atoms, elements) && core.Finite([]float32{a.Bulk}) && a.Bulk > 0
}

// An allowlistCoder explains residuals by an allowlist, if there is one.
type allowlistCoder struct {
	*allowlist
	lasso       core.Lasso
	components  components
	codes, left core.Matrix
	// allowed marks the latest frame's blocks that are unusual but for the allowlist.
	allowed []bool
}

func (a *allowlistCoder) adopt(b *Baseline) {
	a.allowlist = b.Excuse
	if a.allowlist != nil {
		a.lasso.Sweeps, a.lasso.Tolerance = 8, b.Eta/100
		a.lasso.SetDictionary(a.Atoms, b.Eta, true)
	}
}

// apply takes what is allowed out of a frame's residuals.
func (a *allowlistCoder) apply(residuals *core.Matrix, neighbours []graph.Edge) {
	a.allowed = core.Zeros(a.allowed, residuals.Rows)
	if a.allowlist == nil {
		return
	}
	a.codes.Reset(residuals.Rows, a.Atoms.Rows)
	a.left.Reset(residuals.Dims())
	copy(a.left.Data, residuals.Data)
	a.lasso.Code(&a.codes, &a.left)
	for i, bulk := range a.components.measure(residuals, neighbours) {
		residual, share := residuals.Row(i), min(max((tooBulky-bulk/a.Bulk)/(tooBulky-1), 0), 1)
		before := core.Norm(residual)
		core.Scale(residual, 1-share)
		core.AddScaled(residual, share, a.left.Row(i))
		a.allowed[i] = bulk > 0 && core.Norm(residual) < before/2
	}
}

// explains reports whether the latest frame's i-th block needed the allowlist.
func (a *allowlistCoder) explains(i int) bool { return a.allowlist != nil && a.allowed[i] }

// allow makes the places, stays and directions of trusted segments usual. Unlike a
// speed, they are so only where they were seen.
func (p *places) allow(grid core.Grid, trusted []*flow.Segment) {
	const enough = 2 // observations nearby
	lessen := func(oddness, seen []float32) {
		for i, n := range seen {
			oddness[i] *= max(0, 1-n/enough)
		}
	}
	visits := countVisits(grid, trusted)
	grid.Blur(visits, placeRadius/2)
	lessen(p.Presence, visits)
	stayed := make([]float32, grid.Cells())
	for _, t := range trusted {
		for _, o := range t.Observations {
			stayed[o.Cell] += float32(min(o.Overstay, 1))
		}
	}
	grid.Blur(stayed, placeRadius/2)
	lessen(p.Stay, stayed)
	byHeading, _ := headingTraffic(grid, trusted, placeRadius/2)
	lessen(p.Heading, byHeading.Data)
}

// fingerprint tells one set of segments from another. That of none is zero.
func fingerprint(segments []*flow.Segment) uint64 {
	var sum uint64
	for _, t := range segments {
		hash := fnv.New64()
		_ = binary.Write(hash, binary.LittleEndian, t.Observations)
		sum += hash.Sum64()
	}
	return sum
}
