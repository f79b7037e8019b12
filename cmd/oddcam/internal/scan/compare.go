package scan

import (
	"cmp"
	"context"
	"image"
	"math"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// A look is not explained by those of its own occasion: the occasionLength around it, or a quarter of short footage.
const occasionLength = 10 * time.Minute

// A sample is one of a camera's, every samplePeriod or at each still.
type sample struct {
	instant
	detect.Standing
	judged bool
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

// compareLooks gives the camera its samples and events.
func (s *scanner) compareLooks(ctx context.Context, _ *capture.Decoder, c *camera) (err error) {
	eachPart := func(yield func(*part, *findings) bool) {
		for _, p := range c.parts {
			found := new(findings)
			err = cmp.Or(err, context.Cause(ctx), s.cache.load(p.key, found))
			if err != nil || !yield(p, found) {
				return
			}
		}
	}
	for p, found := range eachPart {
		c.gather(p, found)
	}
	survey := detect.Survey{
		Grid: c.model.Grid(), Ignore: s.Settings.Ignore, Count: len(c.samples), Period: c.step(),
		Occasion: min(c.occasion(), c.step()*time.Duration(len(c.samples))/4),
		Pictures: func(yield func(*image.Gray) bool) {
			for _, found := range eachPart {
				for _, r := range found.Samples {
					if !yield(r.Thumbnail.picture()) {
						return
					}
				}
			}
		},
	}
	for i, standing := range survey.Standings() {
		c.samples[i].Standing = standing
	}
	c.parts = nil
	return err
}

func (c *camera) gather(p *part, found *findings) {
	for i, r := range found.Samples {
		next := sample{instant: instant{p.file, r.Thumbnail.At}, judged: r.Judged}
		next.joined = i > 0 || p.from > 0 || p.file.follows
		if last := len(c.samples) - 1; last >= 0 && p.file.stillPeriod > samplePeriod {
			next.joined = next.time().Sub(c.samples[last].time()) <= stillsJoin*p.file.stillPeriod
		}
		c.samples = append(c.samples, next)
	}
	for _, m := range found.Movements {
		// These scores have a far longer tail than a look's: a stay's grows with its time.
		m.Score = float32(math.Sqrt(float64(m.Score)))
		c.events = append(c.events, event{m, p.file})
	}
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
