package sense

import (
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// An age is how long a view has been known: its footage, and the gaps in that which
// the clock shows. Its field names are stored.
type age struct {
	Elapsed time.Duration
	// Clock is that of the latest frame to have one, in seconds since 1970.
	Clock int64
}

func (a *age) advance(elapsed time.Duration, clock time.Time) {
	// A gap counts for a day at most, since a clock can be wrong by years.
	const shortestGap, longestGap = 10, 24 * 60 * 60 // seconds
	if !clock.IsZero() {
		if gap := clock.Unix() - a.Clock; a.Clock != 0 && gap >= shortestGap {
			elapsed = max(elapsed, time.Duration(min(gap, longestGap))*time.Second)
		}
		a.Clock = clock.Unix()
	}
	a.Elapsed += elapsed
}

const ageVersion = 1

// Save implements [section.Part].
func (a *age) Save() []byte { return section.Encode(ageVersion, a) }

// Restore implements [section.Part].
func (a *age) Restore(data []byte) error {
	_, err := section.Decode(data, ageVersion, a)
	return err
}
