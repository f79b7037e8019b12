package evidence

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAStepOfTheClockExpiresNothingEarly(t *testing.T) {
	const day = 24 * time.Hour
	for _, step := range []time.Duration{0, 365 * day, -3 * day} {
		synctest.Test(t, func(t *testing.T) {
			e, before := NewExpiry(Retention{}), time.Now()
			e.Cutoff(before)
			time.Sleep(time.Hour)
			after := time.Now().Add(step)
			for ; time.Since(before) < 7*day; time.Sleep(e.Period()) {
				cutoff := e.Cutoff(time.Now().Add(step))
				require.True(t, cutoff.Before(before) && cutoff.Before(after), "%s on, after a step of %s",
					time.Since(before), step)
			}
			time.Sleep(2 * time.Hour)
			require.True(t, e.Cutoff(time.Now().Add(step)).After(after))
		})
	}
}
