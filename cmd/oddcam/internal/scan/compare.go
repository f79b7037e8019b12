package scan

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// maxReferences bounds the looks that all others are compared with, so that the time
	// grows only as the footage does.
	maxReferences = 1024
	// A look is not compared with those of its own occasion: the occasionLength around it, or a
	// quarter of short footage. So what happens once cannot explain itself.
	occasionLength = 10 * time.Minute
	// So many looks fit the processor's cache, while the references pass through it.
	batchLooks = 32
)

// A sample is one of a camera's, every samplePeriod or at each still.
type sample struct {
	instant
	// strength is its distance from the nearest look of another occasion.
	strength float32
	judged   bool
	// joined says that it follows on from the sample before.
	joined bool
}

// An instant is a place in a file.
type instant struct {
	file   *file
	offset time.Duration
}

func (i instant) time() time.Time { return i.file.start.Add(i.offset) }

// An event is a movement, with the file that its times are in.
type event struct {
	movement
	file *file
}

// A comparer measures looks against those that stand for all of a camera's.
type comparer struct {
	masked     *mask
	occasion   time.Duration
	references []look
	times      []time.Time
}

// compareLooks gives the camera its samples and events.
func (s *scanner) compareLooks(ctx context.Context, c *camera) error {
	against := &comparer{masked: maskOf(s.Settings.Ignore), occasion: min(c.occasion(), c.length()/4)}
	if err := against.choose(c.parts, s.cache); err != nil {
		return err
	}
	err := each(ctx, s, "ranking", c.parts, func(_ context.Context, _ *capture.Decoder, p *part) error {
		found, err := s.cache.load(p.key)
		if err != nil {
			return err
		}
		strengths := against.strengths(found.Thumbnails, p.file.start)
		for i, r := range found.Samples {
			joined := i > 0 || p.from > 0 || p.file.follows
			p.samples = append(p.samples, sample{instant{p.file, r.At}, strengths[r.Thumbnail], r.Judged, joined})
		}
		for _, m := range found.Movements {
			// These scores have a far longer tail than a look's distance: a stay's grows with its time.
			m.Score = float32(math.Sqrt(float64(m.Score)))
			p.events = append(p.events, event{m, p.file})
		}
		return nil
	})
	for _, p := range c.parts {
		c.samples = append(c.samples, p.samples...)
		c.events = append(c.events, p.events...)
	}
	for i := 1; i < len(c.samples) && c.isSlow(); i++ {
		c.samples[i].joined = c.samples[i].time().Sub(c.samples[i-1].time()) <= stillsJoin*c.step()
	}
	c.parts = nil
	return err
}

// choose takes references evenly from the thumbnails, of which there are more where more happens.
func (c *comparer) choose(parts []*part, from cache) error {
	var total, next int
	for _, p := range parts {
		total += p.thumbnails
	}
	step := total/maxReferences + 1
	c.references = make([]look, (total+step-1)/step)
	for _, p := range parts {
		found, err := from.load(p.key)
		if err != nil {
			return err
		}
		for ; next < p.thumbnails; next += step {
			c.references[len(c.times)].set(&found.Thumbnails[next], c.masked)
			c.times = append(c.times, p.file.start.Add(found.Thumbnails[next].At))
		}
		next -= p.thumbnails
	}
	return nil
}

// strengths returns, for each thumbnail of a file, the distance of its least explained region.
func (c *comparer) strengths(thumbnails []thumbnail, start time.Time) (strengths []float32) {
	looks := make([]look, batchLooks)
	for batch := range slices.Chunk(thumbnails, batchLooks) {
		var nearest [batchLooks][regions]float32
		var compared [batchLooks]bool
		for i := range batch {
			looks[i].set(&batch[i], c.masked)
		}
		for j := range c.references {
			offset := c.times[j].Sub(start)
			for i := range batch {
				if (batch[i].At - offset).Abs() <= c.occasion {
					continue
				}
				for r := range regions {
					if d := looks[i].squaredDistance(&c.references[j], r); d < nearest[i][r] || !compared[i] {
						nearest[i][r] = d
					}
				}
				compared[i] = true
			}
		}
		for i := range batch {
			strengths = append(strengths, float32(math.Sqrt(float64(max(slices.Max(nearest[i][:]), 0)))))
		}
	}
	return strengths
}

func (c *camera) isMostlyUnjudged() bool {
	var unjudged int
	for _, s := range c.samples {
		if !s.judged {
			unjudged++
		}
	}
	return 2*unjudged > len(c.samples)
}
