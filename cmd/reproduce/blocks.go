package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/cmd/internal/blocks"
	"github.com/oddcam/oddcam/model/robustdl"
	"github.com/oddcam/oddcam/stream/capture"
)

// ped1Frames stand in for the paper's, which it does not name.
var ped1Frames = []string{"Test003/001.tif", "Test017/020.tif", "Test017/120.tif"}

func (l *lab) ped1() (*blocks.Set, error) {
	set := blocks.NewSet()
	for _, name := range ped1Frames {
		picture, err := capture.ReadImage(filepath.Join(l.data, "ucsd-as-shipped", "Test", name))
		if err == nil {
			err = set.Add(picture)
		}
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

// blocks is the paper's Figure 3.
func (l *lab) blocks(ctx context.Context) error {
	set, err := l.ped1()
	if err != nil {
		return err
	}
	l.row("%d blocks\tλ\tμ\tflagged\tpaper\tcodes zero\tpaper\tflagged neighbours", set.Samples.Rows)
	for i, c := range []struct {
		what                  string
		lambda, share, mu     float64
		paperCount, paperZero string
	}{
		{"the paper's λ", 37.5, 0, 0, "191", "57%"},
		{"the paper's λ", 36, 0, 10, "207", "55%"},
		{"λ for its count", 0, 191.5 / 1653, 0, "191", "57%"},
		{"λ for its count", 0, 207.5 / 1653, 10, "207", "55%"},
	} {
		o := blocks.PaperOptions()
		o.Lambda = c.lambda
		o.OutlierShare = c.share
		o.Graph = set.Graph
		o.Mu = c.mu
		fit, err := robustdl.Fit(ctx, set.Samples, o)
		if err != nil {
			return err
		}
		codes := fit.Codes.RawMatrix().Data
		zeros := len(slices.DeleteFunc(slices.Clone(codes), func(s float64) bool { return s != 0 }))
		flagged, neighbours := set.Contiguity(&fit.Solution)
		l.row("%s\t%.1f\t%g\t%d\t%s\t%.0f%%\t%s\t%.2f", c.what, fit.Lambda, c.mu, flagged, c.paperCount,
			100*float64(zeros)/float64(len(codes)), c.paperZero, neighbours)
		for frame := range ped1Frames {
			name := fmt.Sprintf("blocks-row%d-frame%d.png", i+1, frame+1)
			if err := capture.WritePNG(filepath.Join(l.out, name), set.Marked(frame, &fit.Solution)); err != nil {
				return err
			}
		}
	}
	return l.contiguity(ctx, set)
}

// contiguity flags the same number of blocks with each μ, from several starts. The
// Laplacian ties outlier vectors, so it helps only where neighbours' residuals point
// the same way. At the paper's η they are too fine for that.
func (l *lab) contiguity(ctx context.Context, set *blocks.Set) error {
	const starts, coarse = 4, 100
	l.row("\nflagged neighbours, with 200 blocks flagged\tμ = 0\tμ = 0.1\tμ = 1\tμ = 10")
	o := blocks.PaperOptions()
	o.OutlierShare, o.Graph = 200.5/float64(set.Samples.Rows), set.Graph
	for _, o.Eta = range []float64{o.Eta, coarse} {
		var means [4]float64
		for i, mu := range []float64{0, 0.1, 1, 10} {
			for o.Seed = range uint64(starts) {
				o.Mu = mu
				fit, err := robustdl.Fit(ctx, set.Samples, o)
				if err != nil {
					return err
				}
				_, neighbours := set.Contiguity(&fit.Solution)
				means[i] += neighbours / starts
			}
		}
		l.row("η = %g\t%.2f\t%.2f\t%.2f\t%.2f", o.Eta, means[0], means[1], means[2], means[3])
		l.claim(o.Eta != coarse || slices.Min(means[1:]) > means[0],
			"with coarse codes, μ > 0 makes the flagged blocks more contiguous")
	}
	return nil
}

// convergence is the paper's Figure 2.
func (l *lab) convergence(ctx context.Context) error {
	set, err := l.ped1()
	if err != nil {
		return err
	}
	o := blocks.PaperOptions()
	o.Lambda = 36
	o.Graph = set.Graph
	o.Mu = 10
	o.Rounds = 2
	early, err := robustdl.Fit(ctx, set.Samples, o)
	if err != nil {
		return err
	}
	var residuals mat.Dense
	residuals.Mul(early.Codes, early.Atoms)
	residuals.Sub(set.Samples, &residuals)
	if err := l.outlierCurves(ctx, &residuals, o); err != nil {
		return err
	}

	c := newChart("The whole fit", "round", "objective").logarithmic()
	l.row("\natoms\tobjective after 40 rounds\taccelerated")
	for _, o.Atoms = range []int{16, 32, 64, 128} {
		var last []any
		for _, o.Solver = range []robustdl.Solver{robustdl.Proximal, robustdl.Accelerated} {
			o.Rounds = 40
			o.Steps = 5
			o.Tolerance = 1e-12
			fit, err := robustdl.Fit(ctx, set.Samples, o)
			if err != nil {
				return err
			}
			c.series(fmt.Sprintf("Q = %d%s", o.Atoms,
				map[robustdl.Solver]string{robustdl.Accelerated: ", accelerated"}[o.Solver]), fit.Objective)
			last = append(last, fit.Objective[len(fit.Objective)-1])
		}
		l.row("%d\t%.0f\t%.0f", o.Atoms, last[0], last[1])
	}
	return l.save(c, "convergence-atoms")
}

func (l *lab) outlierCurves(ctx context.Context, residuals mat.Matrix, o robustdl.Options) error {
	const steps, near = 150, 1e-3
	o.Rounds, o.Tolerance = 2000, 1e-15
	best, err := robustdl.SolveOutliers(ctx, residuals, o)
	if err != nil {
		return err
	}
	least, bound := slices.Min(best.Objective), 1+o.Mu*float64(o.Graph.Bound())
	c := newChart("The outlier step, in an early round", "step", "share of the way still to go").logarithmic()
	l.row("solver\tsteps to come within %g%% of the optimum\tpaper", 100*near)
	var needed []int
	start := math.Pow(mat.Norm(residuals, 2), 2) / 2
	for _, s := range []struct {
		name   string
		solver robustdl.Solver
		size   float64
		paper  string
	}{
		{"α = 0.1/Λ", robustdl.Proximal, 0.1, ""}, {"α = 0.3/Λ", robustdl.Proximal, 0.3, ""},
		{"α = 1/Λ", robustdl.Proximal, 1, "under 20, and the best α"},
		{"accelerated", robustdl.Accelerated, 1, ""}, {"node-wise", robustdl.NodeWise, 0, ""},
	} {
		o.Solver = s.solver
		o.StepSize = s.size / bound
		o.Rounds = 1000
		solution, err := robustdl.SolveOutliers(ctx, residuals, o)
		if err != nil {
			return err
		}
		var gaps []float64
		for _, objective := range solution.Objective {
			gaps = append(gaps, max((objective-least)/(start-least), 1e-6))
		}
		c.series(s.name, gaps[:min(steps, len(gaps))])
		needed = append(needed, 1+slices.IndexFunc(append(gaps, 0), func(gap float64) bool { return gap < near }))
		l.row("%s\t%d\t%s", s.name, needed[len(needed)-1], s.paper)
	}
	l.claim(needed[0] > needed[1] && needed[1] > needed[2] && needed[2] > needed[3],
		"larger steps converge sooner, and accelerated ones sooner still")
	return l.save(c, "convergence-steps")
}
