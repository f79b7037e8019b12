package detect

import (
	"image"
	"math"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

// TestSoak plays a million frames, or 28 hours, under a light that waxes and
// wanes, with a cyclist at the start and at the end. More would become usual.
func TestSoak(t *testing.T) {
	if os.Getenv("ODDCAM_SOAK") == "" {
		t.Skip("takes minutes: run make soak")
	}
	const rounds, round = 100, 1000 * time.Second
	s := warm(t, DefaultSettings())
	light := func(picture *image.Gray, _ time.Duration) {
		gain := int(256 * (0.8 + 0.2*math.Cos(s.now.Hours())))
		for i, p := range picture.Pix {
			picture.Pix[i] = uint8(int(p) * gain >> 8)
		}
	}
	var first runtime.MemStats
	goroutines := runtime.NumGoroutine()
	for i := range rounds {
		s.scores, s.changes = s.scores[:0], nil
		var rides []time.Duration
		if i == 0 || i == rounds-1 {
			rides = append(rides, s.now+round/2)
		}
		s.play(scene.New(uint64(i), rides...), round, light)
		require.Len(t, s.started(), len(rides), "round %d", i)

		background, truth := s.Background().Pix, nobody().Draw(nil, 0)
		light(truth, 0)
		var miss float64
		for i, x := range background {
			miss += math.Abs(float64(x)-float64(truth.Pix[i])) / float64(len(background))
		}
		require.Less(t, miss, 2.5, "mean error of the background")

		var now runtime.MemStats
		s.Close()
		runtime.GC()
		runtime.ReadMemStats(&now)
		if i == 0 {
			first = now
		}
		require.Less(t, now.HeapAlloc, first.HeapAlloc+1<<20)
		require.LessOrEqual(t, runtime.NumGoroutine(), goroutines+1)
		if i%(rounds-1) == 0 {
			t.Logf("after %s: heap %.1f MB, background off by %.2f grey levels", s.now, float64(now.HeapAlloc)/1e6, miss)
		}
	}
}
