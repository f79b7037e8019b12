package sparse_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/internal/sparse"
)

func randomMatrix(rng *rand.Rand, rows, cols int) *core.Matrix {
	m := core.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

// A code is optimal exactly when each atom's correlation with the residual is
// η·sign(s) where s is not zero, and no larger elsewhere.
func TestLassoMeetsItsOptimalityConditions(t *testing.T) {
	const eta = 1.5
	rng := rand.New(rand.NewPCG(1, 1))
	for _, nonNegative := range []bool{false, true} {
		atoms := randomMatrix(rng, 12, 9)
		samples := randomMatrix(rng, 70, 9)
		codes := core.NewMatrix(70, 12)
		clear(atoms.Row(5))
		residuals := core.MatrixOf(samples)
		lasso := sparse.Lasso{Sweeps: 5000, Tolerance: 1e-6}
		lasso.SetDictionary(atoms, eta, nonNegative)
		lasso.Code(codes, residuals)
		require.Positive(t, core.Norm(codes.Data))

		for n := range samples.Rows {
			rebuilt := slices.Clone(residuals.Row(n))
			for q, s := range codes.Row(n) {
				core.AddScaled(rebuilt, s, atoms.Row(q))
				switch pull := float64(core.Dot(atoms.Row(q), residuals.Row(n))); {
				case s != 0:
					require.InDelta(t, math.Copysign(eta, float64(s)), pull, 1e-3)
					require.False(t, nonNegative && s < 0)
				case nonNegative:
					require.Less(t, pull, eta+1e-3)
				default:
					require.Less(t, math.Abs(pull), eta+1e-3)
				}
			}
			require.InDeltaSlice(t, samples.Row(n), rebuilt, 1e-4)
		}
	}
}

func TestShrinkGroup(t *testing.T) {
	v := []float32{3, -4}
	require.InDelta(t, 5, sparse.ShrinkGroup(v, 1), 1e-6)
	require.InDeltaSlice(t, []float32{2.4, -3.2}, v, 1e-6)
	sparse.ShrinkGroup(v, 4.5)
	require.Equal(t, []float32{0, 0}, v)
}

func TestIsZeroLooksAtEveryElement(t *testing.T) {
	minusZero := float32(math.Copysign(0, -1))
	for n := range 10 {
		a := slices.Repeat([]float32{minusZero}, n)
		require.True(t, sparse.IsZero(a))
		for i := range a {
			a[i] = math.SmallestNonzeroFloat32
			require.False(t, sparse.IsZero(a), "element %d of %d", i, n)
			a[i] = 0
		}
	}
}

func TestOMPRecoversSparseCodes(t *testing.T) {
	const dim, count, nonZeros = 64, 90, 5
	rng := rand.New(rand.NewPCG(1, 1))
	atoms, want := core.NewMatrix(count, dim), core.NewMatrix(50, count)
	for i := range atoms.Data {
		atoms.Data[i] = float32(rng.NormFloat64()) * float32(1+i/dim%3) // of any length
	}
	clear(atoms.Row(0))
	samples := core.NewMatrix(want.Rows, dim)
	for n := range want.Rows {
		for _, q := range rng.Perm(count - 1)[:1+n%nonZeros] {
			want.Row(n)[q+1] = (1 + rng.Float32()) / core.Norm(atoms.Row(q+1))
			core.AddScaled(samples.Row(n), want.Row(n)[q+1], atoms.Row(q+1))
		}
	}
	var omp sparse.OMP
	omp.SetDictionary(atoms)
	codes := core.NewMatrix(want.Dims())
	omp.Code(codes, samples, 2*nonZeros)
	require.InDeltaSlice(t, want.Data, codes.Data, 1e-4)
	require.Less(t, core.Norm(samples.Data), float32(1e-3))
}

func TestOMPLeavesNothingAlongItsAtoms(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	atoms := core.NewMatrix(12, 20)
	y := core.NewMatrix(1, 20)
	code := core.NewMatrix(1, 12)
	for _, m := range []*core.Matrix{atoms, y} {
		for i := range m.Data {
			m.Data[i] = float32(rng.NormFloat64())
		}
	}
	copy(atoms.Row(1), atoms.Row(0)) // a repeated atom must not make the system singular
	var omp sparse.OMP
	omp.SetDictionary(atoms)
	for nonZeros, want := range map[int]int{4: 4, 50: 11} {
		residual, used := core.MatrixOf(y), 0
		omp.Code(code, residual, nonZeros)
		for q, s := range code.Data {
			if s != 0 {
				used++
				require.InDelta(t, 0, core.Dot(atoms.Row(q), residual.Data), 1e-4)
			}
		}
		require.Equal(t, want, used)
	}
}
