package scene

import (
	"context"
	"fmt"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/errand"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/robustdl"
)

// A fit goes on from the last, so it needs few rounds. Past anomalies are among the looks, as its outliers.
const fitRounds, outlierShare = 2, 0.05

// A fitting is one block's part of a refit.
type fitting struct {
	block *block
	// looks are the mature ones, and atoms first the former and then the new.
	looks, atoms []packed
	size         int
}

// refit fits each block's atoms again as more of its looks mature.
func (s *sampler) refit(f *cue.Frame) {
	if !s.fits.IsOut() && (f.Age-s.fitted).Abs() >= maturity {
		s.fitted = f.Age
		all := s.fittings(minutes(f.Age))
		s.fits.Start(func() ([]fitting, error) { return all, fitAll(all) })
	}
	patience := errand.Forever
	if f.Live {
		patience = 0
	}
	all, _, err := s.fits.Collect(patience)
	if err != nil {
		s.failure = fmt.Errorf("%w: %w", cue.ErrRefit, err)
		return
	}
	for _, done := range all {
		done.block.Fitted, done.block.coded = done.atoms, -recodeAfter
	}
}

// fittings copies what a refit needs, so that it can be done beside the frames.
func (s *sampler) fittings(now int32) (all []fitting) {
	for _, scale := range s.scales {
		for i := 0; i < len(scale.blocks) && scale.fitted > 0; i++ {
			b := &scale.blocks[i]
			one := fitting{block: b, looks: make([]packed, 0, len(b.Atoms)), atoms: b.Fitted, size: scale.fitted}
			for at, a := range b.Atoms {
				if a.isMature(now) && !b.isSought(at) {
					one.looks = append(one.looks, b.kept(at))
				}
			}
			all = append(all, one)
		}
	}
	return all
}

func fitAll(all []fitting) error {
	var samples, start core.Matrix
	for i := range all {
		f := &all[i]
		if len(f.looks) <= f.size {
			f.atoms = f.looks
			continue
		}
		o := robustdl.Options{
			Atoms: f.size, NonZeros: nonZeros, OutlierShare: outlierShare, Rounds: fitRounds, Seeding: robustdl.AnySamples,
		}
		if len(f.atoms) == f.size {
			o.Start = unpackRows(&start, f.atoms, 0)
		}
		result, err := robustdl.Fit(context.Background(), unpackRows(&samples, f.looks, 0), o)
		if err != nil {
			return err
		}
		f.atoms = packRows(core.MatrixOf(result.Atoms))
	}
	return nil
}

// packRows gives each atom the whole range of a byte, since its length does not matter.
func packRows(atoms *core.Matrix) (all []packed) {
	for q := range atoms.Rows {
		row := atoms.Row(q)
		peak := max(slices.Max(row), -slices.Min(row), scalar.Negligible)
		all = append(all, (*look)(row).pack((simd.Bias-1)/(peak*stepsPerUnit)))
	}
	return all
}
