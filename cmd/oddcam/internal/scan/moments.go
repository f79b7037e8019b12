package scan

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// A look's strength is averaged over so many samples each way, so that what passes counts for little.
	smoothing = 7
	// Findings that are less than distinctAfter apart, or a fiftieth of short footage, are one moment.
	distinctAfter = 20 * time.Second
	// Each cue's scores are over its ordinaryRank-th peak in a day of footage, and never over
	// less than ordinaryLook or, for movement, the detector's threshold.
	ordinaryRank = 20
	ordinaryLook = 0.25
	// intruderWeight puts movement while armed before what is only unusual.
	intruderWeight = 10
	// keptShare is how much of its peak a look must keep, to be one moment.
	keptShare = 0.4
)

// A Moment is one of the most unusual stretches of a camera's footage.
type Moment struct {
	Rank       int
	Start, End time.Time
	// Score is over that of the camera's ordinary peaks.
	Score  float32
	Reason alert.Reason
	Zones  []string

	camera   *camera
	start    instant
	peak     instant
	boxes    []image.Rectangle
	snapshot []byte
}

func (m *Moment) String() string {
	return fmt.Sprintf("%2d  %s  %6s  %s  score %.1f  %s", m.Rank, m.Start.Format(time.DateTime), m.Length(), m.Camera(),
		m.Score, m.Reason.Text)
}

// Camera returns its camera's name.
func (m *Moment) Camera() string { return m.camera.name }

// File returns the path of the one in which it starts.
func (m *Moment) File() string { return m.start.file.Path }

// Offset returns where it starts in that file.
func (m *Moment) Offset() time.Duration { return m.start.offset }

// Length is in whole seconds, and at least one.
func (m *Moment) Length() time.Duration {
	return max(m.End.Sub(m.Start).Round(time.Second), time.Second)
}

// moments returns the camera's top ones, and leaves its samples' strengths as scores.
func (c *camera) moments(top int) []*Moment {
	ordinary := ordinaryRank * max(1, int(c.length()/c.stretch(24*time.Hour)))
	c.smooth()
	count := max(top, ordinary)
	looks, movements := c.lookMoments(count), c.distinct(c.movementMoments(), count)
	lookLevel := scale(looks, ordinary, ordinaryLook)
	movementLevel := scale(movements, ordinary, 1)
	for i := range c.samples {
		c.samples[i].strength /= lookLevel
	}
	for i := range c.events {
		c.events[i].Score /= movementLevel
	}
	for _, m := range movements {
		if m.Reason.Kind == string(detect.Armed) {
			m.Score *= intruderWeight
		}
	}
	all := c.distinct(append(movements, looks...), top)
	for _, m := range all {
		m.camera = c
	}
	return all
}

// scale divides the scores of ranked moments by that of a rank or, of a few, by their median.
func scale(moments []*Moment, rank int, least float32) (level float32) {
	level = least
	if len(moments) >= rank {
		level = max(level, moments[rank-1].Score)
	} else if len(moments) > 3 {
		level = max(level, moments[len(moments)/2].Score)
	}
	for _, m := range moments {
		m.Score /= level
	}
	return level
}

// smooth averages the strengths over time, and takes off their median.
func (c *camera) smooth() {
	means := make([]float32, len(c.samples))
	each := smoothing
	if c.isSlow() {
		each = 1 // what is in a few stills has not merely passed
	}
	for i := range c.samples {
		first, last := c.reach(i, each, func(int) bool { return true })
		for _, s := range c.samples[first : last+1] {
			means[i] += s.strength / float32(last-first+1)
		}
	}
	if len(means) == 0 {
		return
	}
	median := core.Quantile(slices.Clone(means), 0.5)
	for i, mean := range means {
		c.samples[i].strength = max(0, mean-median)
	}
}

// reach returns the joined samples around one that belong with it, up to so many each way.
func (c *camera) reach(at, most int, belongs func(int) bool) (first, last int) {
	first, last = at, at
	for first > max(at-most, 0) && c.samples[first].joined && belongs(first-1) {
		first--
	}
	for last < min(at+most, len(c.samples)-1) && c.samples[last+1].joined && belongs(last+1) {
		last++
	}
	return first, last
}

// lookMoments returns the highest peaks of strength. Each lasts while it keeps a share of its height.
func (c *camera) lookMoments(count int) (moments []*Moment) {
	order, taken := make([]int, len(c.samples)), make([]bool, len(c.samples))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.samples[b].strength, c.samples[a].strength) })
	for _, at := range order {
		if taken[at] || len(moments) == count {
			continue
		}
		peak := c.samples[at]
		first, last := c.reach(at, int(c.occasion()/c.step()), func(i int) bool {
			return !taken[i] && c.samples[i].strength >= keptShare*peak.strength
		})
		// A stretch that only runs up to a higher one is that one's slope.
		isSlope := (c.samples[first].joined && first > 0 && taken[first-1]) ||
			(last+1 < len(taken) && c.samples[last+1].joined && taken[last+1])
		for i := first; i <= last; i++ {
			taken[i] = true
		}
		if isSlope {
			continue
		}
		end := c.samples[last]
		moments = append(moments, &Moment{
			Start: c.samples[first].time(), End: instant{end.file, min(end.offset+c.step(), end.file.length)}.time(),
			Score: peak.strength, Reason: pipeline.ReasonOf(detect.Event{Cause: detect.UnusualScene}),
			start: c.samples[first].instant, peak: peak.instant,
		})
	}
	return moments
}

func (c *camera) movementMoments() (moments []*Moment) {
	for _, e := range c.events {
		start := instant{e.file, e.First}
		moments = append(moments, &Moment{
			Start: start.time(), End: instant{e.file, e.Last}.time(), Score: e.Score, Reason: e.Reason, Zones: e.Zones,
			start: start, peak: instant{e.file, e.Peak}, boxes: e.Boxes,
		})
	}
	return moments
}

// distinct returns up to so many of the highest moments, each of which has taken in the lower ones near it.
func (c *camera) distinct(moments []*Moment, count int) (kept []*Moment) {
	gap := min(c.stretch(distinctAfter), c.length()/50)
	slices.SortStableFunc(moments, func(a, b *Moment) int { return cmp.Compare(b.Score, a.Score) })
	for _, m := range moments {
		isNear := func(other *Moment) bool { return m.isWithin(gap, other) }
		at := slices.IndexFunc(kept, isNear)
		switch {
		case at < 0 && len(kept) < count:
			kept = append(kept, m)
		case at >= 0 && m.Score >= kept[at].Score/2 && !slices.ContainsFunc(kept[at+1:], isNear):
			kept[at].extend(m)
		}
	}
	return kept
}

func (m *Moment) isWithin(gap time.Duration, other *Moment) bool {
	a, b := m.start.file, other.start.file
	areApart := a != b && !a.follows && !b.follows
	return !areApart && m.Start.Sub(other.End) <= gap && other.Start.Sub(m.End) <= gap
}

func (m *Moment) extend(by *Moment) {
	// A movement says more than a look does, if it is much of the moment.
	if m.boxes == nil && by.boxes != nil && 3*by.Length() >= m.Length() {
		m.Reason, m.Zones = by.Reason, by.Zones
		m.peak, m.boxes = by.peak, by.boxes
	}
	if by.Start.Before(m.Start) {
		m.Start, m.start = by.Start, by.start
	}
	if by.End.After(m.End) {
		m.End = by.End
	}
}
