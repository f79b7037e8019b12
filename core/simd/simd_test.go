package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// lengths straddle the size of a kernel's step.
var lengths = []int{1, 7, 31, 32, 33, 64, 100, 515}

// guarded returns n random values inside a larger buffer, and fails the test
// if anything writes to the rest of it.
func guarded[T comparable](t *testing.T, n int, random func() T) []T {
	const margin = 2 * Lanes
	buffer := make([]T, n+2*margin)
	for i := range buffer {
		buffer[i] = random()
	}
	original := slices.Clone(buffer)
	t.Cleanup(func() {
		require.Equal(t, original[:margin], buffer[:margin], "wrote before the slice")
		require.Equal(t, original[margin+n:], buffer[margin+n:], "wrote after the slice")
	})
	return buffer[margin : margin+n : margin+n]
}

type inputs struct {
	t   *testing.T
	rng *rand.Rand
}

func newInputs(t *testing.T) inputs { return inputs{t, rand.New(rand.NewPCG(1, 2))} }

func (in inputs) floats(n int, scale float64) []float32 {
	return guarded(in.t, n, func() float32 { return float32(scale * in.rng.NormFloat64()) })
}

func (in inputs) bytes(n int) []uint8 {
	return guarded(in.t, n, func() uint8 { return uint8(in.rng.Uint32()) })
}

func (in inputs) ints(n int) []int32 { return guarded(in.t, n, in.rng.Int32) }

func TestTrackByHand(t *testing.T) {
	e, basis := make([]float32, 2), []float32{1, 2}
	Track(e, []float32{4, -4}, basis, []float32{3}, []float32{0.5}, 2)
	require.Equal(t, []float32{0, -8}, e)
	require.Equal(t, []float32{1.5, 1}, basis)
}

func TestTrackMatchesItsTwin(t *testing.T) {
	in := newInputs(t)
	for _, m := range lengths {
		for _, rank := range []int{1, 2, 4, 9} {
			basis := in.floats(rank*m, 40)
			r := in.floats(rank, 1)
			gain := in.floats(rank, 1)
			wantBasis := slices.Clone(basis)

			z := in.floats(m, 50)
			e := in.floats(m, 1)
			want := make([]float32, m)
			Track(e, z, basis, r, gain, 6)
			trackGo(want, z, wantBasis, m, r, gain, 6)
			require.InDeltaSlice(t, want, e, 1e-3)

			pixels := in.bytes(m)
			sparse := in.bytes(m)
			wantSparse := make([]uint8, m)
			TrackBytes(sparse, pixels, basis, r, gain, 6)
			trackBytesGo(wantSparse, pixels, wantBasis, m, r, gain, 6)
			require.InDeltaSlice(t, wantSparse, sparse, 1)
			require.InDeltaSlice(t, wantBasis, basis, 1e-3)
		}
	}
}

func TestVectorKernelsMatchTheirTwins(t *testing.T) {
	in := newInputs(t)
	for _, n := range lengths {
		stride := n + 3
		dst := in.floats(n, 1)
		rows := in.floats(4*stride+n, 1)
		coefficients := in.floats(5, 1)
		want := slices.Clone(dst)
		Combine(dst, rows, stride, coefficients)
		combineGo(want, rows, stride, coefficients)
		require.InDeltaSlice(t, want, dst, 1e-5)

		w := in.floats(n, 1)
		a := in.floats(n, 1)
		b := in.floats(n, 1)
		require.InDelta(t, weightedDotGo(w, a, b), WeightedDot(w, a, b), 1e-4)

		HuberWeights(w, a, 0.5)
		huberWeightsGo(want, a, 0.5)
		require.Equal(t, want, w)
	}
}

func TestLassoSweepMatchesItsTwin(t *testing.T) {
	in := newInputs(t)
	for _, atoms := range []int{1, 6, 17} {
		for _, floor := range []float32{0, -math.MaxFloat32} {
			codes, targets := in.floats(atoms*Lanes, 1), in.floats(atoms*Lanes, 1)
			coupling, penalties := in.floats(atoms*atoms, 0.1), slices.Repeat([]float32{0.3}, atoms)
			want := slices.Clone(codes)
			change := LassoSweep(codes, targets, coupling, penalties, floor)
			require.InDelta(t, lassoSweepGo(want, targets, coupling, penalties, floor), change, 1e-5)
			require.InDeltaSlice(t, want, codes, 1e-5)
		}
	}
}

func TestSearchMatchesItsTwin(t *testing.T) {
	in := newInputs(t)
	const stride = 41
	reference := in.bytes(30 * stride)
	offsets := []int32{0, 1, stride, 5*stride + 7, 14*stride + 25}
	costs, want := in.ints(len(offsets)), make([]int32, len(offsets))
	Search(costs, reference[offsets[3]:], reference, stride, offsets)
	searchGo(want, reference[offsets[3]:], reference, stride, offsets)
	require.Equal(t, want, costs)
	require.Zero(t, costs[3])

	for _, outside := range []int32{-1, 14*stride + 26} {
		require.Panics(t, func() { Search(costs, reference, reference, stride, []int32{outside}) })
	}
}

func TestBlockKernelsMatchTheirTwins(t *testing.T) {
	in := newInputs(t)
	for _, blocks := range []int{1, 3, 4, 5, 45} {
		stride := blocks*BlockSide + 5
		a, b := in.bytes(BlockSide*stride-5), in.bytes(BlockSide*stride-5)
		got, want := in.ints(blocks), make([]int32, blocks)

		BlockSAD(got, a, b, stride)
		blockSADGo(want, a, b, stride)
		require.Equal(t, want, got)

		for _, level := range []uint8{0, 9, 127, 200} {
			BlockCount(got, a, stride, level)
			blockCountGo(want, a, stride, level)
			require.Equal(t, want, got)
		}
	}
}

func TestDotAndAddScaledMatchTheirTwins(t *testing.T) {
	in := newInputs(t)
	for _, n := range append(lengths, 0, 12) {
		a, b := in.floats(n, 1), in.floats(n, 1)
		require.InDelta(t, dotGo(a, b), Dot(a, b), 1e-4)
		want := slices.Clone(a)
		combineGo(want, b, n, []float32{3})
		AddScaled(a, 3, b)
		require.InDeltaSlice(t, want, a, 1e-5)
	}
}

func TestWordsAgreeWithArithmeticOnEveryPairOfBytes(t *testing.T) {
	for a := range 256 {
		for b := range 256 {
			// The neighbouring lanes borrow and carry, if anything does.
			got := distances(uint64(a)<<8|0xff00ff, uint64(b)<<8|0xff000000)
			if want := uint64(max(a-b, b-a))<<8 | 0xffff00ff; got != want {
				t.Fatalf("%d and %d: got %x, want %x", a, b, got, want)
			}
		}
	}
	require.Equal(t, []uint8{0, 126, 128, 130, 255}, []uint8{
		biased(-999), biased(-2.5), biased(0.5), biased(1.5), biased(999),
	})
}

func TestTheTwinForTwoRowsIsTheGeneralOne(t *testing.T) {
	in := newInputs(t)
	const m = 515
	basis, pixels := in.floats(2*m, 40), in.bytes(m)
	r, gain := in.floats(2, 1), in.floats(2, 1)
	wantBasis, sparse := slices.Clone(basis), in.bytes(m)
	trackBytesGo(sparse, pixels, basis, m, r, gain, 60)
	for i, x := range pixels {
		require.Equal(t, biased(trackOne(float32(x), wantBasis[i:], m, r, gain, 60)), sparse[i])
	}
	require.InDeltaSlice(t, wantBasis, basis, 1e-4)
}
