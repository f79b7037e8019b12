// Package scene has the cues of how a place looks: a van in a yard, someone lying where nobody
// lies, or a room in use in the dark.
//
// A block's look is a vector. Each block keeps some of its looks, and fits a dictionary to them. A new
// look is coded against that, and the outlier step keeps the part of the residual that lasts. There are
// two sources of vectors, [Pixels] and [Learned]. Each has a threshold of its own, so that neither's
// noise hides what the other sees, and a camera can gain or lose its network.
package scene

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/errand"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
)

const (
	// leastNews is how much of a look is unexplained, at the least threshold.
	leastNews = 0.025
	// Until a dictionary has seen the light of a whole day, it finds each hour's unusual.
	firstDay = 23 * time.Hour
	// keptFor is how long the strangest moment is kept for an event, unless a stranger one comes.
	keptFor = 10 * time.Minute
)

var unusualScene = &event.Cause{
	Name: "unusual_scene", Group: cue.Lasting, Patience: cue.LastingPatience,
}

// A sampler is all of a cue but its source of vectors. It implements [cue.Learner] and [cue.Seeker].
type sampler struct {
	grid core.Grid
	// ignored is the camera's mask, and masked the copy that the scales have.
	ignored, masked []bool
	scales          []*scale
	coder           coder
	// fits is the refit that began at the age fitted.
	fits   errand.Errand[[]fitting]
	fitted time.Duration
	// waited is the footage since the last sample, which was taken at an age. It stood for
	// elapsed, which is zero once it has been learned from.
	waited, taken, elapsed time.Duration
	// restored says that there has been no sample since it was.
	restored bool
	// readings are of the last sample, and lent is the copy that a caller has.
	readings, lent []cue.Reading
	strangest      moment
	// failure waits for Learn to return it.
	failure error
}

// A moment is how each block looked at some age, when the highest reading was news.
type moment struct {
	at    time.Duration
	news  float32
	looks []sighting
}

func newSampler(grid core.Grid, ignored []bool) sampler {
	return sampler{grid: grid, ignored: ignored, masked: make([]bool, len(ignored))}
}

func newSpec(name string, kinds ...kind) cue.Spec {
	spec := cue.Spec{Name: name, Hold: 0.7}
	for _, k := range kinds {
		spec.Measures = append(spec.Measures, memory.Measure{
			Name: k.name, Least: leastNews, Margin: k.margin, Share: k.share, Fewest: 1, Most: 28, Needs: firstDay,
		})
	}
	return spec
}

// isDue reports whether a frame is to be a sample, of which there is one each period.
func (s *sampler) isDue(f *cue.Frame, period time.Duration) bool {
	s.waited += f.Elapsed
	isDue := s.waited >= period
	s.waited %= period
	return isDue
}

// begin starts a sample that stands for some footage.
func (s *sampler) begin(f *cue.Frame, elapsed time.Duration) {
	if !slices.Equal(s.masked, s.ignored) {
		copy(s.masked, s.ignored)
		for _, scale := range s.scales {
			scale.mask(s.grid, s.masked)
		}
	}
	// With no clock, a saved model may be of any other time.
	if f.Age-s.taken > maturity || (s.restored && f.Clock.IsZero()) {
		for _, scale := range s.scales {
			scale.outliers.resume()
		}
	}
	s.taken, s.elapsed, s.restored = f.Age, elapsed, false
	s.refit(f)
}

// finish takes the outlier step on the residuals. It reports whether the sample is the strangest for a while.
func (s *sampler) finish() (isStrangest bool) {
	s.readings = s.readings[:0]
	for measure, scale := range s.scales {
		scale.outliers.advance(s.elapsed)
		s.readings = scale.appendNews(s.readings, s.grid, measure)
	}
	var news float32
	for _, r := range s.readings {
		news = max(news, r.Value)
	}
	if news <= s.strangest.news && s.taken-s.strangest.at <= keptFor {
		return false
	}
	s.strangest = moment{s.taken, news, s.sightings(s.strangest.looks[:0])}
	return true
}

// lend returns the readings, which stay as they were between samples.
func (s *sampler) lend() []cue.Reading {
	s.lent = append(s.lent[:0], s.readings...)
	return s.lent
}

// Learn implements [cue.Learner]. It learns from events too, but no look explains another for hours.
func (s *sampler) Learn(f *cue.Frame, _ []image.Rectangle) (err error) {
	if s.elapsed > 0 && f.Age == s.taken {
		for _, scale := range s.scales {
			for i := range scale.blocks {
				scale.blocks[i].learn(f.Age, s.elapsed)
			}
		}
	}
	err, s.failure, s.elapsed = s.failure, nil, 0
	return err
}
