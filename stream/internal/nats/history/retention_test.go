package history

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
			e, before := new(expiry), time.Now()
			e.cutoff(before, 7*day)
			time.Sleep(time.Hour)
			after := time.Now().Add(step)
			for ; time.Since(before) < 7*day; time.Sleep(5 * time.Minute) {
				cutoff := e.cutoff(time.Now().Add(step), 7*day)
				require.True(t, cutoff.Before(before) && cutoff.Before(after), "%s on, after a step of %s",
					time.Since(before), step)
			}
			time.Sleep(2 * time.Hour)
			require.True(t, e.cutoff(time.Now().Add(step), 7*day).After(after))
		})
	}
}
