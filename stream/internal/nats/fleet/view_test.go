package fleet

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSharesAreFairAndSettleInOneStep(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		v := view{held: map[leaseKey][]string{}}
		cameras := 0
		room := 0
		some := func(most int) (ids []string) {
			for range rng.IntN(most + 1) {
				ids, cameras = append(ids, fmt.Sprint(cameras)), cameras+1
			}
			return ids
		}
		for i := range 1 + rng.IntN(6) {
			capacity := 1 + rng.IntN(20)
			v.held[leaseKey(fmt.Sprintf("w%d.%d.x", i, capacity))], room = some(capacity), room+capacity
		}
		v.free = some(30)

		// Every worker gives up its surplus, and then each claims from the same view.
		for key, quota := range v.quotas() {
			if held := v.held[key]; len(held) > quota {
				v.held[key], v.free = held[:quota], append(v.free, held[quota:]...)
			}
		}
		next, owners := view{held: map[leaseKey][]string{}}, map[string]int{}
		for key, held := range v.held {
			_, toClaim := v.share(key)
			next.held[key] = append(held, toClaim...)
			for _, camera := range next.held[key] {
				owners[camera]++
				require.Equal(t, 1, owners[camera])
			}
		}
		require.Len(t, owners, min(cameras, room))
		for key, quota := range next.quotas() {
			_, capacity := key.parts()
			require.Len(t, next.held[key], quota, "a camera would move again")
			require.LessOrEqual(t, quota, capacity)
			require.InDelta(t, float64(len(owners)*capacity)/float64(room), quota, 0.999)
		}
	}
}
