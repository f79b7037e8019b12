package scan

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// Findings that are less than distinctAfter apart, or a fiftieth of short footage, are one moment.
	distinctAfter = 20 * time.Second
	// Each cue's scores are over its ordinaryRank-th peak in a day of footage, and never over
	// less than what the detector allows.
	ordinaryRank = 20
	// intruderWeight puts movement while armed before what is only unusual.
	intruderWeight = 10
	// keptShare is how much of its peak a look must keep, to be one moment.
	keptShare = 0.4
)

// A Moment is a stretch of a camera's footage that a scan lists.
type Moment struct {
	Rank       int
	Start, End time.Time
	// Score is over that of the camera's ordinary peaks.
	Score         float32
	Reason        alert.Reason
	Zones, Labels []string

	camera   *camera
	start    instant
	peak     instant
	boxes    []image.Rectangle
	snapshot []byte
	// isLook says that it is ranked for how the place looks, not for an event.
	isLook bool
	// A change has the two instants that its pictures are of, and the one from before.
	compared []instant
	before   []byte
}

// grid returns the one that its boxes are in.
func (m *Moment) grid() core.Grid {
	if m.camera.model != nil {
		return m.camera.model.Grid()
	}
	return m.peak.file.grid()
}

// Boxes returns them as LEFT,TOP,RIGHT,BOTTOM in fractions of the picture, with spaces between.
func (m *Moment) Boxes() string {
	var boxes []string
	width, height := float64(m.grid().Size().X), float64(m.grid().Size().Y)
	for _, b := range m.boxes {
		boxes = append(boxes, fmt.Sprintf("%.3f,%.3f,%.3f,%.3f",
			float64(b.Min.X)/width, float64(b.Min.Y)/height, float64(b.Max.X)/width, float64(b.Max.Y)/height))
	}
	return strings.Join(boxes, " ")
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
func (c *camera) moments(top int, limits Limits) []*Moment {
	ordinary := ordinaryRank * max(1, int(c.length()/c.stretch(24*time.Hour)))
	c.level()
	count := max(top, ordinary)
	if !limits.From.IsZero() || !limits.To.IsZero() || limits.Hours != nil || limits.Labels != nil {
		count *= 24 // most may be of other times
	}
	looks, movements := c.lookMoments(count), c.distinct(c.movementMoments(), count)
	lookLevel := scale(looks, ordinary)
	movementLevel := scale(movements, ordinary)
	for i := range c.samples {
		c.samples[i].Strength /= lookLevel
	}
	for i := range c.events {
		c.events[i].Score /= movementLevel
	}
	for _, m := range movements {
		if m.Reason.Kind == string(detect.Armed) {
			m.Score *= intruderWeight
		}
	}
	isLeftOut := func(m *Moment) bool { return !limits.list(m) }
	all := c.distinct(slices.DeleteFunc(append(movements, looks...), isLeftOut), top)
	for _, m := range all {
		m.camera = c
	}
	return all
}

// scale divides the scores of ranked moments by that of a rank or, of a few, by their median.
func scale(moments []*Moment, rank int) (level float32) {
	level = 1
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

// level takes the median off the strengths, since a busy view always has some.
func (c *camera) level() {
	if len(c.samples) == 0 {
		return
	}
	strengths := make([]float32, len(c.samples))
	for i, s := range c.samples {
		strengths[i] = s.Strength
	}
	median := core.Quantile(strengths, 0.5)
	for i := range c.samples {
		c.samples[i].Strength = max(0, c.samples[i].Strength-median)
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
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.samples[b].Strength, c.samples[a].Strength) })
	for _, at := range order {
		if taken[at] || len(moments) == count || (c.samples[at].Strength == 0 && len(moments) > 0) {
			continue
		}
		peak := c.samples[at]
		first, last := c.reach(at, int(c.occasion()/c.step()), func(i int) bool {
			return !taken[i] && c.samples[i].Strength >= keptShare*peak.Strength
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
			Score: peak.Strength, Reason: pipeline.ReasonOf(detect.Event{Cause: detect.UnusualScene}),
			start: c.samples[first].instant, peak: peak.instant, boxes: []image.Rectangle{peak.Box}, isLook: true,
		})
	}
	return moments
}

func (c *camera) movementMoments() (moments []*Moment) {
	for _, e := range c.events {
		start := instant{e.file, e.First}
		moments = append(moments, &Moment{
			Start: start.time(), End: instant{e.file, e.Last}.time(), Score: e.Score, Reason: e.Reason, Zones: e.Zones,
			Labels: e.Labels, start: start, peak: instant{e.file, e.Peak}, boxes: e.Boxes,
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
	if m.isLook && !by.isLook && 3*by.Length() >= m.Length() {
		m.Reason, m.Zones = by.Reason, by.Zones
		m.peak, m.boxes, m.isLook = by.peak, by.boxes, false
	}
	for _, label := range by.Labels {
		if !slices.Contains(m.Labels, label) {
			m.Labels = append(slices.Clip(m.Labels), label)
		}
	}
	if by.Start.Before(m.Start) {
		m.Start, m.start = by.Start, by.start
	}
	if by.End.After(m.End) {
		m.End = by.End
	}
}
