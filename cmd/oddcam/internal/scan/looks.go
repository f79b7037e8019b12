package scan

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// A look is not explained by those of its own occasion: the occasionLength around it, or a quarter of short
	// footage. For stills it is at most longestOccasion, so that it still meets those of the day before.
	occasionLength, longestOccasion = 10 * time.Minute, 12 * time.Hour
	// keptShare is how much of its peak a look must keep, to be one moment.
	keptShare = 0.4
)

// A look is how far one sample stands out.
type look struct {
	detect.Standing
	at     time.Time
	judged bool
}

// occasion returns the length of the camera's, in samples.
func (c *camera) occasion() int {
	return int(min(c.stretch(occasionLength), longestOccasion) / c.step())
}

// survey gives the camera its events and its looks.
func (s *scanner) survey(ctx context.Context, _ *capture.Decoder, c *camera) (err error) {
	var unjudged int
	for _, found := range s.findingsOf(c.parts, &err) {
		for _, m := range found.Events {
			m.Score = float32(math.Sqrt(float64(m.Score))) // these have a far longer tail than a look's
		}
		c.events = append(c.events, found.Events...)
		for _, sample := range found.Samples {
			c.looks = append(c.looks, look{at: sample.At.In(s.TimeZone), judged: sample.Judged})
			if !sample.Judged {
				unjudged++
			}
		}
	}
	if len(c.looks) == 0 {
		return err
	} else if 2*unjudged > len(c.looks) && c.step() == samplePeriod {
		s.Log.Warn("movement was not judged in most of the footage: it is too short, or not of the view that was learned",
			"camera", c.name)
	}
	survey := detect.Survey{
		Grid: c.model.Grid(), Ignore: s.Settings.Ignore, Count: len(c.looks), Period: c.step(),
		Occasion: c.step() * time.Duration(min(c.occasion(), len(c.looks)/4)),
		Pictures: func(yield func(*image.Gray) bool) {
			for _, found := range s.findingsOf(c.parts, &err) {
				for _, sample := range found.Samples {
					if ctx.Err() != nil || !yield(sample.Thumbnail) {
						return
					}
				}
			}
		},
	}
	var strengths []float32
	for i, standing := range survey.Standings() {
		c.looks[i].Standing, strengths = standing, append(strengths, standing.Strength)
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	median := core.Quantile(strengths, 0.5) // a busy view always has some
	for i := range c.looks {
		c.looks[i].Strength = max(0, c.looks[i].Strength-median)
	}
	c.findOpening(survey)
	return err
}

// findOpening finds the lasting changes in the camera's first occasions. What came before one of those has had
// too little time to be usual.
func (c *camera) findOpening(survey detect.Survey) {
	count := min(len(c.looks), 3*c.occasion())
	comparison := detect.Comparison{Ignore: survey.Ignore, Count: count, Period: survey.Period, Least: 1}
	var pictures []*image.Gray
	for picture := range survey.Pictures {
		if len(pictures) == count {
			break
		}
		pictures = append(pictures, picture)
		comparison.Add(detect.Look{Picture: picture})
	}
	for _, change := range comparison.Changes() {
		var leanings []float64
		for _, picture := range pictures[change.Before+1 : change.After] {
			leanings = append(leanings, change.Leaning(picture))
		}
		before := change.Before + split(leanings)
		m := c.newChange(change, pictures[0], func(i int) time.Time { return c.looks[i].at })
		m.Start, m.Peak, m.End = c.looks[before].at, c.looks[before+1].at, c.looks[before+1].at
		c.opening = append(c.opening, m)
	}
}

// withOpening puts the opening's changes in the place of the looks that only show how things were before them.
func (c *camera) withOpening(looks []*Moment) []*Moment {
	for _, change := range c.opening {
		looks = slices.DeleteFunc(looks, func(m *Moment) bool {
			isFormer := m.Peak.Before(change.End) && m.Boxes[0].Overlaps(change.Boxes[0])
			if isFormer {
				change.Score = max(change.Score, m.Score)
			}
			return isFormer
		})
	}
	return append(looks, c.opening...)
}

// follows reports whether a look goes on from the one before.
func (c *camera) follows(at int, step time.Duration) bool {
	return at > 0 && at < len(c.looks) && c.looks[at].at.Sub(c.looks[at-1].at) <= max(longestJoin, 10*step)
}

// lookMoments returns the highest peaks of strength. Each lasts while it keeps a share of its height.
func (c *camera) lookMoments(count int) (moments []*Moment) {
	order, taken := make([]int, len(c.looks)), make([]bool, len(c.looks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.looks[b].Strength, c.looks[a].Strength) })
	step, reach := c.step(), c.occasion()
	for _, at := range order {
		peak := c.looks[at]
		if taken[at] || len(moments) == count || (peak.Strength == 0 && len(moments) > 0) {
			continue
		}
		belongs := func(i int) bool { return !taken[i] && c.looks[i].Strength >= keptShare*peak.Strength }
		first, last := at, at
		for first > at-reach && c.follows(first, step) && belongs(first-1) {
			first--
		}
		for last < at+reach && c.follows(last+1, step) && belongs(last+1) {
			last++
		}
		// A stretch that only runs up to a higher one is that one's slope.
		isSlope := (c.follows(first, step) && taken[first-1]) || (c.follows(last+1, step) && taken[last+1])
		for i := first; i <= last; i++ {
			taken[i] = true
		}
		if !isSlope {
			m := c.newMoment(c.looks[first].at, peak.at, c.looks[last].at.Add(step))
			m.Score, m.Reason, m.isLook = peak.Strength, pipeline.ReasonOf(detect.Event{Cause: detect.UnusualScene}), true
			m.setBoxes(c.model.Grid().Size(), peak.Box)
			moments = append(moments, m)
		}
	}
	return moments
}
