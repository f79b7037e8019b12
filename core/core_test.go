package core_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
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
		lasso := core.Lasso{Sweeps: 5000, Tolerance: 1e-6}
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
	require.InDelta(t, 5, core.ShrinkGroup(v, 1), 1e-6)
	require.InDeltaSlice(t, []float32{2.4, -3.2}, v, 1e-6)
	core.ShrinkGroup(v, 4.5)
	require.Equal(t, []float32{0, 0}, v)
}

func TestIsZeroLooksAtEveryElement(t *testing.T) {
	minusZero := float32(math.Copysign(0, -1))
	for n := range 10 {
		a := slices.Repeat([]float32{minusZero}, n)
		require.True(t, core.IsZero(a))
		for i := range a {
			a[i] = math.SmallestNonzeroFloat32
			require.False(t, core.IsZero(a), "element %d of %d", i, n)
			a[i] = 0
		}
	}
}

func TestFitGrid(t *testing.T) {
	for size, want := range map[image.Point]core.Grid{
		{360, 240}: {Cols: 45, Rows: 30}, {238, 158}: {Cols: 45, Rows: 30}, {1920, 1080}: {Cols: 48, Rows: 28}, {1080, 1920}: {Cols: 28, Rows: 49},
		{1, 1}: {Cols: 36, Rows: 37}, {9000, 1}: {Cols: 450, Rows: 3}, {1, 9000}: {Cols: 3, Rows: 450},
	} {
		require.Equal(t, want, core.FitGrid(size, 86400), size)
	}
}

func TestBlurSpreadsAPointAsAGaussian(t *testing.T) {
	grid := core.Grid{Cols: 40, Rows: 9}
	values := make([]float32, grid.Cells())
	values[2*grid.Cols+1] = 1
	grid.Blur(values, 2)
	require.InDelta(t, 1, values[2*grid.Cols+1], 1e-6)
	require.InDelta(t, math.Exp(-(9.0+4)/8), values[4*grid.Cols+4], 1e-6)
	require.Zero(t, values[2*grid.Cols-1], "wrapped round the border")
}

func TestMatcherFindsAShiftToAFractionOfAPixel(t *testing.T) {
	grid := core.Grid{Cols: 12, Rows: 12}
	size := grid.Size()
	before, after := make([]uint8, size.X*size.Y), make([]uint8, size.X*size.Y)
	for i := range before {
		x, y := float64(i%size.X-44), float64(i/size.X-44)
		before[i] = uint8(128 + 100*math.Exp(-(x*x+y*y)/40))
	}
	current, reference := core.NewPlane(grid), core.NewPlane(grid)
	reference.Load(before)

	for _, shift := range [][2]float32{{0, 0}, {0.5, -0.25}, {-3, 2}, {16.25, -8}} {
		core.Shift(after, before, size, shift[0], shift[1])
		current.Load(after)
		cell, _ := grid.Cell((44+int(shift[0]))/8, (44+int(shift[1]))/8)
		var m core.Matcher
		m.Start(current, reference, cell, image.Point{})
		m.Scan(18, 3)
		dx, dy := m.Descend()
		require.InDeltaSlice(t, shift[:], []float32{dx, dy}, 0.15)
	}
}

func TestMatcherStaysInsideThePlane(t *testing.T) {
	grid := core.Grid{Cols: 3, Rows: 3}
	plane := core.NewPlane(grid)
	for cell := range grid.Cells() {
		var m core.Matcher
		m.Start(plane, plane, cell, image.Pt(1000, -1000))
		m.Scan(100, 50)
		m.Descend()
		require.Equal(t, image.Pt(core.Reach, -core.Reach), m.Best)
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
	var omp core.OMP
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
	var omp core.OMP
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
