package core

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQuantileIsWhatSortingGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values, distinct, share := make([]float32, 1+random.IntN(300)), 1+random.IntN(50), random.Float64()
		for i := range values {
			values[i] = float32(random.IntN(distinct))
		}
		sorted := slices.Sorted(slices.Values(values))
		require.Equal(t, sorted[int(math.Ceil(share*float64(len(values))))-1], Quantile(values, share))
	}
}
