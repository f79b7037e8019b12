package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/oddcam/oddcam/model/rpca"
)

const (
	streamDim, streamSeeds = 200, 3
	// Recovery is measured after each of streamLooks runs of lookSamples.
	streamLooks, lookSamples = 24, 25
)

// A stream draws samples from a planted subspace, and corrupts a share of their
// values by up to ±1000.
type stream struct {
	rank       int
	corruption float64
	// drift is how far the subspace turns with each sample, in radians.
	drift float64
}

// recovery returns the expressed variance at each look: the share of the planted
// subspace that lies in the tracker's strongest directions.
func (s stream) recovery(ctx context.Context, o rpca.Options, seed uint64) ([]float64, error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	random := func(rows, cols int, scale float64) *mat.Dense {
		m := mat.NewDense(rows, cols, nil)
		m.Apply(func(int, int, float64) float64 { return scale * rng.NormFloat64() }, m)
		return m
	}
	from, to := random(s.rank, streamDim, 1/math.Sqrt(streamDim)), random(s.rank, streamDim, 1/math.Sqrt(streamDim))
	tracker, err := rpca.New(streamDim, o)
	if err != nil {
		return nil, err
	}
	var expressed []float64
	planted, samples := mat.DenseCopyOf(from), mat.NewDense(lookSamples, streamDim, nil)
	for look := range streamLooks {
		for n := range lookSamples {
			sin, cos := math.Sincos(s.drift * float64(look*lookSamples+n))
			planted.Apply(func(i, j int, x float64) float64 { return cos*x + sin*to.At(i, j) }, from)
			samples.Slice(n, n+1, 0, streamDim).(*mat.Dense).Mul(random(1, s.rank, 1), planted)
		}
		samples.Apply(func(_, _ int, x float64) float64 {
			if rng.Float64() < s.corruption {
				return x + 2000*rng.Float64() - 1000
			}
			return x
		}, samples)
		if _, err := tracker.Track(ctx, samples); err != nil {
			return nil, err
		}
		var captured float64
		for j, basis := 0, tracker.Basis(); j < s.rank; j++ { // whose columns are orthogonal
			var along mat.VecDense
			along.MulVec(planted, basis.ColView(j))
			captured += mat.Dot(&along, &along) / mat.Dot(basis.ColView(j), basis.ColView(j))
		}
		expressed = append(expressed, captured/math.Pow(planted.Norm(2), 2))
	}
	return expressed, nil
}

// best returns the mean recovery over the seeds, at the λ₁·√m that makes its mean
// over the stream highest.
func (s stream) best(ctx context.Context, truncation int) (curve []float64, penalty float64, _ error) {
	for _, candidate := range []float64{0.3, 1, 3, 10, 30, 100} {
		o := rpca.DefaultOptions(streamDim, s.rank)
		o.Truncation = truncation
		o.RankPenalty = candidate / math.Sqrt(streamDim)
		o.Rounds = 30
		mean := make([]float64, streamLooks)
		for seed := range uint64(streamSeeds) {
			expressed, err := s.recovery(ctx, o, seed)
			if err != nil {
				return nil, 0, err
			}
			floats.AddScaled(mean, 1.0/streamSeeds, expressed)
		}
		if curve == nil || stat.Mean(mean, nil) > stat.Mean(curve, nil) {
			curve, penalty = mean, candidate
		}
	}
	return curve, penalty, nil
}

// subspace sets truncated against plain online robust PCA. The paper's text that is at
// hand ends before its figures.
func (l *lab) subspace(ctx context.Context) error {
	c := newChart("Subspace recovery, rank 10", fmt.Sprintf("samples, in runs of %d", lookSamples), "expressed variance")
	l.row("rank\tcorrupted\tdrift\ts = rank: after 200\t600\tλ₁√m\ts = 0: after 200\t600\tλ₁√m")
	for _, s := range []stream{
		{4, 0.1, 0}, {4, 0.3, 0}, {4, 0.5, 0}, {10, 0.1, 0}, {10, 0.3, 0}, {10, 0.5, 0}, {16, 0.1, 0},
		{16, 0.3, 0}, {16, 0.5, 0},
		{10, 0.3, 0.001}, {10, 0.3, 0.003},
	} {
		var curves [2][]float64
		var penalties [2]float64
		var group errgroup.Group
		for i, truncation := range []int{s.rank, 0} {
			group.Go(func() (err error) {
				curves[i], penalties[i], err = s.best(ctx, truncation)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		const early, late = 200/lookSamples - 1, streamLooks - 1
		l.row("%d\t%.0f%%\t%g\t%.3f\t%.3f\t%g\t%.3f\t%.3f\t%g", s.rank, 100*s.corruption, s.drift,
			curves[0][early], curves[0][late], penalties[0], curves[1][early], curves[1][late], penalties[1])
		if s.rank == 10 && s.corruption >= 0.3 && s.drift != 0.001 {
			name := fmt.Sprintf("%.0f%% corrupted, drift %g, s = ", 100*s.corruption, s.drift)
			c.series(name+"10", curves[0])
			c.series(name+"0", curves[1])
		}
	}
	return l.save(c, "subspace")
}
