package camera

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/capture"
)

func TestThePaceThatIsAllowedFor(t *testing.T) {
	const frame, still, unknown = 100 * time.Millisecond, 10 * time.Minute, capture.SlowestPeriod
	for name, c := range map[string]struct {
		gaps []time.Duration
		want time.Duration
	}{
		"one picture":                 {nil, unknown},
		"the rest of a period":        {[]time.Duration{2 * time.Second}, unknown},
		"and then a whole one":        {[]time.Duration{2 * time.Second, still}, still},
		"an opening burst":            {[]time.Duration{0, 0, frame}, unknown},
		"video":                       {[]time.Duration{frame, frame, frame, frame, frame}, frame},
		"video after an outage":       {[]time.Duration{frame, frame, frame, frame, time.Hour}, frame},
		"stills in pairs":             {[]time.Duration{frame, still, frame, still, frame}, still},
		"stills that became video":    {[]time.Duration{still, still, still, frame, frame, frame, frame}, frame},
		"slower than is ever watched": {[]time.Duration{time.Hour, time.Hour}, capture.SlowestPeriod},
	} {
		var p pace
		now := time.Now()
		p.note(now)
		for _, gap := range c.gaps {
			now = now.Add(gap)
			p.note(now)
		}
		require.Equal(t, c.want, p.allowed(), name)
	}
}
