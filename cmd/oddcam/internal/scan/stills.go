package scan

import (
	"time"

	"github.com/oddcam/oddcam/stream/archive"
)

const (
	// Stills that are further apart than stillsJoin samples do not follow on.
	stillsJoin = 10
	// A slow camera's occasion is at most longestOccasion, so that a look still meets those
	// of the same hour on the day before.
	longestOccasion = 12 * time.Hour
	// stillShownFor is how long each still lasts in the summary.
	stillShownFor = 700 * time.Millisecond
)

// noteStills takes a file's length and pace from the names of its stills, if it has any.
func (f *file) noteStills(stills archive.Stills) {
	if len(stills.Times) > 0 {
		f.stillPeriod = stills.Period()
		f.length = stills.Times[len(stills.Times)-1] + f.stillPeriod
	}
}

// step returns the time between two of the camera's samples.
func (c *camera) step() time.Duration {
	step := samplePeriod
	for _, f := range c.files {
		step = max(step, f.stillPeriod)
	}
	return step.Truncate(samplePeriod)
}

// isSlow reports whether the camera has fewer pictures than video has samples.
func (c *camera) isSlow() bool { return c.step() > samplePeriod }

// stretch returns the time in which the camera has as many samples as video has in d.
func (c *camera) stretch(d time.Duration) time.Duration { return d * (c.step() / samplePeriod) }

// occasion returns the camera's [occasionLength].
func (c *camera) occasion() time.Duration { return min(c.stretch(occasionLength), longestOccasion) }
