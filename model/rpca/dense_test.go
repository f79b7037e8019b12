package rpca_test

import (
	"context"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/model/rpca"
)

// wave returns samples of rank 1.
func wave(samples int) *mat.Dense {
	z := mat.NewDense(samples, 8, nil)
	z.Apply(func(t, j int, _ float64) float64 { return math.Sin(float64(t)) * float64(1+j%3) }, z)
	return z
}

func TestASavedTrackerGoesOnExactly(t *testing.T) {
	s, original := newStream(1, 0.1), newTracker(t, dim, options(rank))
	s.feed(t, original, 50)
	saved, err := original.MarshalBinary()
	require.NoError(t, err)
	var resumed rpca.Tracker
	require.NoError(t, resumed.UnmarshalBinary(saved))
	newStream(2, 0.1).feed(t, original, 20)
	newStream(2, 0.1).feed(t, &resumed, 20)
	require.Equal(t, original.State(), resumed.State())
	require.Error(t, resumed.UnmarshalBinary(saved[:len(saved)/2]))
}

// The fixture has tracked wave(200) with the default options for rank 1.
func TestFormat1Opens(t *testing.T) {
	saved, err := os.ReadFile("testdata/v1.tracker")
	require.NoError(t, err)
	var tracker rpca.Tracker
	require.NoError(t, tracker.UnmarshalBinary(saved))
	fresh := newTracker(t, 8, rpca.DefaultOptions(8, 1))
	_, err = fresh.Track(t.Context(), wave(200))
	require.NoError(t, err)
	want, err := fresh.Track(t.Context(), wave(3))
	require.NoError(t, err)
	split, err := tracker.Track(t.Context(), wave(3))
	require.NoError(t, err)
	require.InDeltaSlice(t, want.LowRank.RawMatrix().Data, split.LowRank.RawMatrix().Data, 0.01)
	require.Zero(t, split.OutOfRounds)
}

func TestBadSamplesChangeNothing(t *testing.T) {
	tracker, spoilt := newTracker(t, 8, rpca.DefaultOptions(8, 1)), wave(5)
	before := tracker.State()
	for _, bad := range []float64{math.NaN(), math.Inf(-1), 1e30} {
		spoilt.Set(4, 0, bad)
		_, err := tracker.Track(t.Context(), spoilt)
		require.ErrorIs(t, err, rpca.ErrNotFinite)
	}
	_, err := tracker.Track(t.Context(), spoilt.T())
	require.ErrorIs(t, err, rpca.ErrShape)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = tracker.Track(ctx, wave(5))
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, before, tracker.State())
}
