package detect

import (
	"context"
	"encoding/binary"
	"hash/fnv"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	// trustedAtoms is the size of the dictionary of what has been marked normal.
	trustedAtoms = 4
	// Something is excused in full up to the bulk that an example stayed under for
	// trustedShare of its frames, and not at all from tooBulky times that.
	trustedShare, tooBulky = 0.9, 1.75
)

// An excuse explains what the dictionary cannot, but has been marked normal.
// Block by block a cart moves like a cyclist, so it holds only up to their bulk.
type excuse struct {
	Atoms *core.Matrix
	Bulk  float32
}

// fitExcuse learns from what a norm leaves unexplained in trusted takes, none of
// which may be an outlier. It returns nil if that is nothing.
func fitExcuse(ctx context.Context, grid core.Grid, trusted []*take, n *norm) (*excuse, error) {
	s := newScorer(grid)
	s.adopt(n)
	residuals, e := &core.Matrix{Cols: elements}, new(excuse)
	var clumps clumps
	for _, t := range trusted {
		s.forget()
		var largest []float32
		for m := range t.moments() {
			s.score(m)
			fresh := s.fresh()
			var top float32
			for i, bulk := range clumps.measure(&fresh, s.describer.lattice.Spatial) {
				if top = max(top, bulk); bulk > 0 {
					residuals.Rows, residuals.Data = residuals.Rows+1, append(residuals.Data, fresh.Row(i)...)
				}
			}
			if top > 0 {
				largest = append(largest, top)
			}
		}
		e.Bulk = max(e.Bulk, core.Quantile(largest, trustedShare))
	}
	if residuals.Rows == 0 {
		return nil, nil
	}
	fit, err := robustdl.Fit(ctx, residuals, robustdl.Options{
		Atoms: trustedAtoms, Seeding: robustdl.AnySamples, Eta: float64(n.Eta), NonNegative: true, Rounds: fitRounds,
	})
	if err != nil {
		return nil, err
	}
	e.Atoms = core.MatrixOf(fit.Atoms)
	return e, nil
}

func (e *excuse) valid() bool {
	return validAtoms(e.Atoms, elements) && core.Finite([]float32{e.Bulk}) && e.Bulk > 0
}

// An excuser applies an excuse.
type excuser struct {
	*excuse
	lasso       core.Lasso
	clumps      clumps
	codes, left core.Matrix
	// excused marks the latest frame's blocks that are unusual but for the excuse.
	excused []bool
}

func (e *excuser) adopt(n *norm) {
	if e.excuse = n.Excuse; e.excuse != nil {
		e.lasso.Sweeps, e.lasso.Tolerance = 8, n.Eta/100
		e.lasso.SetDictionary(e.Atoms, n.Eta, true)
	}
}

// apply takes what is excused out of a frame's residuals.
func (e *excuser) apply(residuals *core.Matrix, neighbours []graph.Edge) {
	if e.excused = core.Zeros(e.excused, residuals.Rows); e.excuse == nil {
		return
	}
	e.codes.Reset(residuals.Rows, e.Atoms.Rows)
	e.left.Reset(residuals.Dims())
	copy(e.left.Data, residuals.Data)
	e.lasso.Code(&e.codes, &e.left)
	for i, bulk := range e.clumps.measure(residuals, neighbours) {
		residual, share := residuals.Row(i), min(max((tooBulky-bulk/e.Bulk)/(tooBulky-1), 0), 1)
		before := core.Norm(residual)
		core.Scale(residual, 1-share)
		core.AddScaled(residual, share, e.left.Row(i))
		e.excused[i] = bulk > 0 && core.Norm(residual) < before/2
	}
}

// withhold appends to usual the moving blocks that needed no excuse. The others
// stay out of the sample, or trust could never be taken back.
func (e *excuser) withhold(usual, frame []observation) []observation {
	for i, o := range frame {
		if o.Weight > 0 && (e.excuse == nil || !e.excused[i]) {
			usual = append(usual, o)
		}
	}
	return usual
}

// pardon makes the places, stays and directions of trusted takes usual. Unlike a
// speed, they are so only where they were seen.
func (p *places) pardon(grid core.Grid, trusted []*take) {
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

// fingerprint tells one set of takes from another. That of none is zero.
func fingerprint(takes []*take) uint64 {
	var sum uint64
	for _, t := range takes {
		hash := fnv.New64()
		_ = binary.Write(hash, binary.LittleEndian, t.Observations)
		sum += hash.Sum64()
	}
	return sum
}
