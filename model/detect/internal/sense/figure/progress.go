package figure

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// A track gets somewhere by leastWay pixels. It has three ways to show that this is no chance:
// by its bulk, by keeping on, or by appearing between two pictures that are far apart.
const leastWay = 18

// A drift sums up a track's latest steps, and the bulk that made them: its mass times seconds.
type drift struct{ x, y, longest, bulk float32 }

func (d *drift) fade(elapsed time.Duration) {
	const memory = 3 * time.Second
	kept := scalar.Decay(elapsed, memory)
	*d = drift{kept * d.x, kept * d.y, kept * d.longest, kept * d.bulk}
}

// add takes in a step, and returns the progress in a picture of some scale. Something large needs only a moment.
func (d *drift) add(step image.Point, bulk, scale float32) float32 {
	const leastBulk = 24
	*d = drift{d.x + float32(step.X), d.y + float32(step.Y), max(d.longest, length(step)), d.bulk + bulk}
	way := scalar.Sqrt(d.x*d.x + d.y*d.y)
	// One long step may be a mistake, so half the way must be made by others.
	way = min(way, 2*(way-d.longest))
	return min(way/(scale*leastWay), d.bulk/leastBulk)
}

// A run is a stretch of a track that keeps one direction. It has lasted for age seconds up to its
// latest step, and has been found again for waited since.
type run struct {
	way                      image.Point
	steps, path, age, waited float32
}

// add takes in the step of something of a size, and returns the progress in a picture of some scale.
// Something small or slow needs a while.
func (r *run) add(step image.Point, size, scale float32) float32 {
	const (
		// A run ends once the way that it has made is less than straight of its path.
		straight = 0.65
		// Nothing sways for longer than swayFor seconds, so a run that lasts needs less way, down to shortestWay.
		swayFor, shortestWay = 2, 4
		// It takes leastAge and leastSteps, at no more than briskSpeed times its size a second. A flake falls faster.
		leastAge, leastSteps, briskSpeed = 1.4, 7, 3
	)
	*r = run{way: r.way.Add(step), steps: r.steps + 1, path: r.path + length(step), age: r.age + min(r.waited, swayFor)}
	if length(r.way) < straight*r.path {
		*r = run{}
	}
	if r.path >= briskSpeed*size*r.age {
		return 0
	}
	needed := max(shortestWay, scale*leastWay/max(1, r.age/swayFor))
	return min(length(r.way)/needed, r.age/leastAge, r.steps/leastSteps)
}

// arrival returns the progress of a sighting for having appeared, given the track that it goes on
// from, if any. That is next to none in video, which would have shown it come.
func (w *level) arrival(s *sighting, from *track) float32 {
	// A second between pictures calls for leastMass, which stands out from clutterMargin times the usual.
	const leastMass, longestGap, clutterMargin = 60, 1.5, 3
	if s.glint {
		return 0
	}
	fresh := s.mass
	if from != nil {
		fresh -= from.shape.mass * max(0, w.picture.likeness(&from.shape, image.Point{}))
	}
	weight := s.mass / (w.total + clutterMargin*w.clutter) * min(seconds(w.elapsed), longestGap)
	return fresh * weight * weight / leastMass
}
