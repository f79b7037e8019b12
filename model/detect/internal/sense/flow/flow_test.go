package flow

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

func TestQuickMeasuresAgreeWithExactOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x := 1 + 500*rng.Float64()*rng.Float64()
		require.InDelta(t, math.Log(x), scalar.RoughLog(float32(x)), 0.006)

		want := rng.IntN(Headings)
		sin, cos := math.Sincos((float64(want) + 0.98*(rng.Float64()-0.5)) * 2 * math.Pi / Headings)
		got, _ := (&Observation{VX: quantise(float32(50 * cos)), VY: quantise(float32(50 * sin))}).Heading()
		require.Equal(t, want, got)
	}
}

func TestPackingKeepsEveryField(t *testing.T) {
	rng, want := rand.New(rand.NewPCG(1, 1)), make([]Observation, 100)
	for i := range want {
		a, b := rng.Uint64(), rng.Uint32()
		want[i] = Observation{uint16(a), int16(a >> 16), int16(a >> 32), uint8(b), uint8(b >> 8), uint8(b >> 16)}
	}
	packed := Pack(nil, want)
	require.Len(t, packed, len(want)*PackedSize)
	require.Equal(t, want, Unpack(packed))
}
