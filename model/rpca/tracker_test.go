package rpca_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/rpca"
)

const dim, rank = 200, 10

// stream draws samples from a planted subspace, and corrupts some of their values.
type stream struct {
	rng        *rand.Rand
	planted    *mat.Dense
	corruption float64
}

func newStream(seed uint64, corruption float64) *stream {
	s := &stream{rng: rand.New(rand.NewPCG(seed, 0)), planted: mat.NewDense(dim, rank, nil), corruption: corruption}
	s.planted.Apply(func(int, int, float64) float64 { return s.rng.NormFloat64() / math.Sqrt(dim) }, s.planted)
	return s
}

func (s *stream) next() []float32 {
	z := make([]float32, dim)
	for j := range rank {
		r := s.rng.NormFloat64()
		for i := range z {
			z[i] += float32(r * s.planted.At(i, j))
		}
	}
	for i := range z {
		if s.rng.Float64() < s.corruption {
			z[i] += 2000*s.rng.Float32() - 1000
		}
	}
	return z
}

func (s *stream) feed(t *testing.T, tracker *rpca.Tracker, samples int) {
	e := make([]float32, dim)
	for range samples {
		require.NoError(t, tracker.Update(e, s.next()))
	}
}

// expressed returns the share of the planted subspace's variance that lies in
// the tracker's strongest directions.
func (s *stream) expressed(tracker *rpca.Tracker) float64 {
	var svd mat.SVD
	var u, projected mat.Dense
	svd.Factorize(tracker.Basis(), mat.SVDThin)
	svd.UTo(&u)
	projected.Mul(u.Slice(0, dim, 0, rank).T(), s.planted)
	return math.Pow(projected.Norm(2)/s.planted.Norm(2), 2)
}

func options(truncation int) rpca.Options {
	return rpca.Options{
		Rank: 2 * rank, Truncation: truncation, Forgetting: 0.98,
		RankPenalty: 10 / math.Sqrt(dim), SparsePenalty: 1 / math.Sqrt(dim),
	}
}

func newTracker(t *testing.T, dim int, o rpca.Options) *rpca.Tracker {
	tracker, err := rpca.New(dim, o)
	require.NoError(t, err)
	return tracker
}

func TestRecoversAPlantedSubspace(t *testing.T) {
	for seed := range uint64(3) {
		for _, truncation := range []int{0, rank} {
			s, tracker := newStream(seed, 0.3), newTracker(t, dim, options(truncation))
			require.Less(t, s.expressed(tracker), 0.1)
			s.feed(t, tracker, 600)
			require.Greater(t, s.expressed(tracker), 0.98)
		}
	}
}

// On clean samples, a penalised singular value shrinks by about λ₁ and a
// truncated one does not.
func TestTruncationSparesTheLargestSingularValues(t *testing.T) {
	const amplitude, forgetting, penalty = 3, 0.9, 2
	z, e := make([]float32, 32), make([]float32, 32)
	z[0], z[5] = 0.6*amplitude, 0.8*amplitude
	observed := amplitude / math.Sqrt(1-forgetting)

	for truncation, want := range []float64{observed - penalty, observed} {
		tracker := newTracker(t, len(z), rpca.Options{
			Rank: 2, Truncation: truncation, RankPenalty: penalty, SparsePenalty: 100, Forgetting: forgetting,
		})
		for range 500 {
			require.NoError(t, tracker.Update(e, z))
		}
		strongest := tracker.Basis().ColView(0)
		require.InDelta(t, want, mat.Dot(strongest, strongest), 0.01, "truncation %d", truncation)
	}
}

// At the optimum, Lᵀ(z − Lr − e) = Dr: zero along every truncated direction.
func TestCoefficientsAreOptimal(t *testing.T) {
	o := options(rank)
	s, tracker := newStream(1, 0.2), newTracker(t, dim, o)
	s.feed(t, tracker, 300)

	z := s.next()
	e := make([]float32, dim)
	lowRank := make([]float32, dim)
	before := core.MatrixOf(tracker.Basis().T())
	state := tracker.State()
	require.NoError(t, tracker.Update(e, z))
	state.Coefficients = tracker.State().Coefficients
	require.NoError(t, tracker.Restore(state))
	require.NoError(t, tracker.LowRank(lowRank))

	noise := make([]float32, dim)
	for i := range z {
		noise[i] = z[i] - e[i] - lowRank[i]
		require.LessOrEqual(t, math.Abs(float64(noise[i])), o.SparsePenalty+1e-3)
	}
	for j := range rank {
		require.InDelta(t, 0, core.Dot(before.Row(j), noise)/core.Norm(before.Row(j))/core.Norm(noise), 0.02)
	}
}

func TestFollowsAChangeAndStaysAccurate(t *testing.T) {
	tracker := newTracker(t, dim, options(rank))
	for seed := range uint64(3) {
		s := newStream(seed, 0.1)
		s.feed(t, tracker, 1500)
		require.Greater(t, s.expressed(tracker), 0.97)
	}
}

func TestWakesAfterALongSilence(t *testing.T) {
	s, tracker := newStream(1, 0.1), newTracker(t, dim, options(rank))
	silence := make([]float32, dim)
	for range 2000 {
		require.NoError(t, tracker.Update(make([]float32, dim), silence))
	}
	s.feed(t, tracker, 500)
	require.Greater(t, s.expressed(tracker), 0.95)
}

func TestRestoredTrackerContinuesExactly(t *testing.T) {
	s := newStream(1, 0.1)
	original := newTracker(t, dim, options(rank))
	restored := newTracker(t, dim, options(rank))
	s.feed(t, original, 50)
	require.NoError(t, restored.Restore(original.State()))
	z := s.next()
	want := make([]float32, dim)
	got := make([]float32, dim)
	require.NoError(t, original.Update(want, z))
	require.NoError(t, restored.Update(got, z))
	require.Equal(t, want, got)
	require.Equal(t, original.State(), restored.State())
}

func TestSeparatesPixelsWithoutAllocating(t *testing.T) {
	const pixels = 4096
	tracker := newTracker(t, pixels, rpca.Options{
		Rank: 4, Truncation: 1, RankPenalty: 500, SparsePenalty: 6, Forgetting: 0.99, Probes: 512,
	})
	background := make([]uint8, pixels)
	z := make([]uint8, pixels)
	e := make([]uint8, pixels)
	for i := range background {
		background[i] = uint8(100 + i*37%100)
	}
	require.NoError(t, tracker.Restart(background))
	require.Zero(t, testing.AllocsPerRun(100, func() { _ = tracker.UpdatePixels(e, background) }))

	// Half the light, and an object 50 levels brighter than what it hides.
	for i, x := range background {
		z[i] = x / 2
		if i < 200 {
			z[i] += 50
		}
	}
	require.NoError(t, tracker.UpdatePixels(e, z))
	require.InDelta(t, 128+50-6, e[100], 1)
	require.EqualValues(t, 128, e[1000])

	require.NoError(t, tracker.Absorb(0, z[:150]))
	require.NoError(t, tracker.UpdatePixels(e, z))
	require.EqualValues(t, 128, e[100])
	require.InDelta(t, 128+50-6, e[175], 2)
}

func TestRefusesBadInput(t *testing.T) {
	for _, spoil := range []func(*rpca.Options){
		func(o *rpca.Options) { o.Rank = dim + 1 },
		func(o *rpca.Options) { o.Truncation = o.Rank + 1 },
		func(o *rpca.Options) { o.RankPenalty = math.NaN() },
		func(o *rpca.Options) { o.Forgetting = 1.1 },
		func(o *rpca.Options) { o.Probes = 3 },
	} {
		o := options(0)
		spoil(&o)
		_, err := rpca.New(dim, o)
		require.ErrorIs(t, err, rpca.ErrOption)
	}

	tracker, z := newTracker(t, dim, options(0)), make([]float32, dim)
	require.ErrorIs(t, tracker.Update(z, z[1:]), rpca.ErrShape)
	require.ErrorIs(t, tracker.Absorb(dim, []uint8{0}), rpca.ErrShape)
	require.ErrorIs(t, tracker.Restore(rpca.State{}), rpca.ErrShape)
	z[3] = float32(math.Inf(1))
	require.ErrorIs(t, tracker.Update(z, z), rpca.ErrNotFinite)
}
