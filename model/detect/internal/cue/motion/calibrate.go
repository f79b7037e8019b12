package motion

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

const (
	// longestTurn is a turn's length in segments, and mostHeld how many of each half are scored.
	longestTurn, mostHeld = 7, 32

	// The tail is fitted between these quantiles of the peaks. They are low so that
	// anomalies in the sample do not move them.
	tailFrom, tailTo = 0.4, 0.8
	// leastScale keeps a single stray block under the usual threshold.
	leastScale = 0.12
	// A typical scene's tail counts as priorPeaks.
	typicalStart, typicalScale, priorPeaks = 0.15, 0.165, 30
	// A small sample has not shown all that is normal. One of thinSample
	// observations or fewer, about one passer-by, doubles the threshold. So does one of
	// briefSample segments, however crowded.
	thinSample, briefSample = 2000, 2
)

// A tail describes the peaks of strength in segments of ordinary footage. Their chance to pass
// a level falls exponentially, from 1 at Start and by e for each Scale.
type tail struct{ Start, Scale float32 }

// level returns the strength that two peaks pass in an hour of busy footage. The cue's
// values are shares of it.
func (t tail) level() float32 { return t.Start - t.Scale*float32(math.Log(2*segmentSpan.Hours())) }

// calibrate scores each half of a sample against a baseline that was fitted to the
// other. The halves take turns of several segments, so that few passers-by are in both.
func (f fitter) calibrate(ctx context.Context, segments []*flow.Segment, whole *Baseline) (tail, error) {
	var halves [2][]*flow.Segment
	turn := min(max(len(segments)/2, 1), longestTurn)
	for i, t := range slices.SortedFunc(slices.Values(segments), func(a, b *flow.Segment) int {
		return cmp.Compare(a.Order, b.Order)
	}) {
		halves[i/turn%2] = append(halves[i/turn%2], t)
	}
	var peaks [2][]float32
	var group errgroup.Group
	for i, held := range halves {
		group.Go(func() (err error) {
			if len(segments) > 1 {
				peaks[i], err = f.peaks(ctx, halves[1-i], held, whole)
			}
			return err
		})
	}
	err := group.Wait()
	t := fitTail(slices.Concat(peaks[:]...))
	doubt := 1 + min(1, thinSample/float32(size(segments))+briefSample/float32(len(segments)))
	return tail{Start: doubt * t.Start, Scale: doubt * t.Scale}, err
}

// peaks fits a baseline to some segments, and returns the peaks of others.
func (f fitter) peaks(ctx context.Context, fitted, held []*flow.Segment, whole *Baseline) (peaks []float32, _ error) {
	b, err := f.dictionary(ctx, fitted, nil, fitObservations/4)
	if err != nil {
		return nil, err
	}
	b.Eta, b.Lambda = whole.Eta, whole.Lambda // so that strengths are on its scale
	s := f.scorer(b)
	scored := min(len(held), mostHeld)
	for i := range scored {
		if peak, ok := sustainedPeak(s, held[i*len(held)/scored]); ok {
			peaks = append(peaks, peak)
		}
	}
	return peaks, ctx.Err()
}

// fitTail leans on the typical tail while there are few peaks. Theirs would be
// mostly chance, and inflated by baselines that were fitted to so little.
func fitTail(peaks []float32) tail {
	low, high := float64(core.Quantile(peaks, tailFrom)), float64(core.Quantile(peaks, tailTo))
	scale := max((high-low)/math.Log((1-tailFrom)/(1-tailTo)), leastScale)
	start := max(0, high+scale*math.Log(1-tailTo))
	own := float64(len(peaks)) / float64(len(peaks)+priorPeaks)
	return tail{
		Start: float32(own*start + (1-own)*typicalStart),
		Scale: float32(math.Pow(scale, own) * math.Pow(typicalScale, 1-own)),
	}
}

// sustainedPeak returns the highest strength that lasts long enough in a segment to
// start an event, and whether it is that long.
func sustainedPeak(s *scorer, t *flow.Segment) (peak float32, ok bool) {
	s.reset()
	var latest [event.ConfirmAfter/sense.Interval + 1]float32
	var frames int
	for m := range t.Replay() {
		var top float32
		for _, strength := range s.score(m) {
			top = max(top, strength)
		}
		latest[frames%len(latest)] = top
		frames++
		peak = max(peak, slices.Min(latest[:]))
	}
	return peak, time.Duration(frames)*sense.Interval > event.ConfirmAfter
}
