package motion

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/internal/raster"
	"github.com/oddcam/oddcam/model/internal/sparse"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	// trustedAtoms is the size of the dictionary of what has been marked normal.
	trustedAtoms = 4
	// Within excuseReach cells of something allowed, a component under fragmentSize is
	// taken for a part of it, and so is what other cues find.
	excuseReach, fragmentSize = 3, 4
)

// An allowlist explains what the dictionary cannot, but has been marked normal.
// Block by block a cart moves like a cyclist, so it holds only for things of their kinds.
type allowlist struct {
	Atoms *core.Matrix
	Kinds []kind
}

// allowlist learns from what a baseline leaves unexplained in trusted segments, none of
// which may be an outlier. It returns nil if that is nothing.
func (f fitter) allowlist(ctx context.Context, trusted []*flow.Segment, b *Baseline) (*allowlist, error) {
	s := f.scorer(b)
	residuals, a := &core.Matrix{Cols: elements}, new(allowlist)
	var components components
	for _, t := range trusted {
		s.reset()
		var largest []component
		for m := range t.Replay() {
			s.score(m)
			fresh := s.fresh()
			var top component
			for i, c := range components.measure(f.grid, &b.Places, m.Observations, &fresh, s.describer.lattice.Spatial) {
				if c.size > top.size {
					top = c
				}
				if c.size > 0 {
					residuals.Rows++
					residuals.Data = append(residuals.Data, fresh.Row(i)...)
				}
			}
			if top.size > 0 {
				largest = append(largest, top)
			}
		}
		if len(largest) > 0 {
			a.Kinds = append(a.Kinds, kindOf(largest))
		}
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
	return validAtoms(a.Atoms, elements) && !slices.ContainsFunc(a.Kinds, func(k kind) bool { return !k.valid() })
}

// An allowlistCoder explains residuals by an allowlist, if there is one.
type allowlistCoder struct {
	*allowlist
	grid        core.Grid
	lasso       sparse.Lasso
	components  components
	codes, left core.Matrix
	// allowed marks the latest frame's blocks that are unusual but for the allowlist.
	allowed []bool
	// near marks the cells round the latest frame's things of a trusted kind.
	near []bool
}

func (a *allowlistCoder) adopt(b *Baseline) {
	a.allowlist = b.Excuse
	if a.allowlist != nil {
		a.lasso.Sweeps, a.lasso.Tolerance = 8, b.Eta/100
		a.lasso.SetDictionary(a.Atoms, b.Eta, true)
	}
}

// apply takes what is allowed out of a frame's residuals.
func (a *allowlistCoder) apply(p *places, frame []flow.Observation, residuals *core.Matrix, neighbours []graph.Edge) {
	a.allowed = core.Zeros(a.allowed, residuals.Rows)
	if a.allowlist == nil {
		return
	}
	a.codes.Reset(residuals.Rows, a.Atoms.Rows)
	a.left.Reset(residuals.Dims())
	copy(a.left.Data, residuals.Data)
	a.lasso.Code(&a.codes, &a.left)
	found := a.components.measure(a.grid, p, frame, residuals, neighbours)
	a.near = core.Zeros(a.near, a.grid.Cells())
	for i, c := range found {
		if c.size > 0 && a.likeness(c) > 0.5 {
			a.markNear(int(frame[i].Cell))
		}
	}
	for i, c := range found {
		var share float32
		if c.size > 0 {
			share = a.likeness(c)
		}
		if a.near[frame[i].Cell] && c.size < fragmentSize {
			share = 1
		}
		residual := residuals.Row(i)
		before := core.Norm(residual)
		core.Scale(residual, 1-share)
		core.AddScaled(residual, share, a.left.Row(i))
		a.allowed[i] = c.size > 0 && core.Norm(residual) < before/2
	}
}

func (a *allowlist) likeness(c component) (most float32) {
	for _, k := range a.Kinds {
		most = max(most, k.likeness(c))
	}
	return most
}

func (a *allowlistCoder) markNear(cell int) {
	at := a.grid.Locate(cell)
	for row := at.Y - excuseReach; row <= at.Y+excuseReach; row++ {
		for col := at.X - excuseReach; col <= at.X+excuseReach; col++ {
			if near, ok := a.grid.Cell(col, row); ok {
				a.near[near] = true
			}
		}
	}
}

// explains reports whether the latest frame's i-th block needed the allowlist.
func (a *allowlistCoder) explains(i int) bool { return a.allowlist != nil && a.allowed[i] }

// allow makes the places and directions of trusted segments usual. Unlike a
// speed, they are so only where they were seen.
func (p *places) allow(grid core.Grid, trusted []*flow.Segment) {
	const enough = 2 // observations nearby
	lessen := func(oddness, seen []float32) {
		for i, n := range seen {
			oddness[i] *= max(0, 1-n/enough)
		}
	}
	visits := countVisits(grid, trusted)
	raster.Blur(grid, visits, placeRadius/2)
	lessen(p.Presence, visits)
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
