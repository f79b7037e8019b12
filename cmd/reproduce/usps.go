package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/oddcam/oddcam/cmd/internal/table"
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
)

const (
	digits, digitSide = 1000, 16
	// The paper flags 128 digits to find 100.
	flaggedPerInjected = 1.28
)

// colourDigits returns digits in RGB, from −1 to 1. The first few, which are in no
// order, have a red numeral and a blue stripe across the middle.
func colourDigits(grey *core.Matrix, injected int, seed uint64) *core.Matrix {
	const pixels = digitSide * digitSide
	samples := core.NewMatrix(digits, 3*pixels)
	for n, from := range rand.New(rand.NewPCG(seed, 0)).Perm(grey.Rows)[:digits] {
		for i, ink := range grey.Row(from) {
			rgb := [3]float32{ink, ink, ink}
			if row := i / digitSide; n < injected && (row == digitSide/2 || row == digitSide/2-1) {
				rgb = [3]float32{0, 0, 1}
			} else if n < injected {
				rgb = [3]float32{ink, 0, 0}
			}
			for channel, x := range rgb {
				samples.Row(n)[channel*pixels+i] = 2*x - 1
			}
		}
	}
	return samples
}

// usps is the paper's Figures 4 and 5.
func (l *lab) usps(ctx context.Context) error {
	grey, err := table.Read(filepath.Join(l.data, "usps", "digits.csv.gz"), table.Options{Ignore: []string{"1"}})
	if err != nil {
		return err
	}
	if grey.Rows < digits || grey.Cols != digitSide*digitSide {
		return fmt.Errorf("the digits are %d×%d", grey.Rows, grey.Cols)
	}
	c := newChart("USPS with injected colour", "recall", "precision")
	c.Legend.Left, c.Y.Min = true, 0
	// The first rows seed from typical samples and trim, and the last are as in the paper.
	const typical, anywhere, mu, trim = robustdl.TypicalSamples, robustdl.AnySamples, 0.1, 0.25
	l.row("injected\tfirst atoms\ttrimmed\tμ\tfound\tflagged\tF-score\tpaper")
	for _, e := range []struct {
		percent  int
		seeding  robustdl.Seeding
		trim, mu float64
	}{
		{1, typical, trim, mu}, {5, typical, trim, mu}, {10, typical, trim, mu}, {20, typical, trim, mu},
		{30, typical, trim, mu},
		{40, typical, trim, mu}, {10, typical, trim, 0}, {10, typical, 0, mu}, {10, anywhere, 0, 0}, {10, anywhere, 0, 480},
	} {
		injected := digits * e.percent / 100
		samples := colourDigits(&grey.Matrix, injected, 1)
		g, err := graph.Nearest(ctx, samples, 100)
		if err != nil {
			return err
		}
		fit, err := robustdl.Fit(ctx, samples, robustdl.Options{
			Atoms: 100, NonZeros: 40, Seeding: e.seeding, Graph: g, Mu: e.mu, Rounds: 10, Trim: e.trim,
			OutlierShare: flaggedPerInjected * float64(injected) / digits,
		})
		if err != nil {
			return err
		}
		curve, found, flagged := precisionRecall(&fit.Solution, injected)
		f, paper := fScore(found, flagged, float64(injected)), ""
		if e.percent == 10 {
			paper = "78 of 128: 0.68"
		}
		l.row("%d%%\t%s\t%g\t%g\t%.0f\t%.0f\t%.2f\t%s", e.percent, []string{"typical", "any"}[e.seeding], e.trim, e.mu,
			found, flagged, f, paper)
		if e.trim > 0 && e.mu > 0 {
			c.line(fmt.Sprint(e.percent, "%"), curve)
			l.claim(e.percent != 10 || f >= 0.68, "USPS reaches the paper's F-score")
		}
	}
	return l.save(c, "usps")
}

// precisionRecall ranks the samples by their scores, of which the first are those to find.
func precisionRecall(s *robustdl.Solution, injected int) (curve plotter.XYs, found, flagged float64) {
	order := rand.New(rand.NewPCG(0, 0)).Perm(len(s.Scores)) // so that a tie favours nothing
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Scores[b], s.Scores[a]) })
	var right float64
	for rank, n := range order {
		if n < injected {
			right++
			curve = append(curve, plotter.XY{X: right / float64(injected), Y: right / float64(rank+1)})
		}
		if s.IsOutlier(n) {
			found, flagged = right, float64(rank+1)
		}
	}
	return curve, found, flagged
}
