package scan

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// Findings that are less than distinctAfter apart, or a fiftieth of short footage, are one moment.
	distinctAfter = 20 * time.Second
	// Each kind's scores are over its ordinaryRank-th peak in a day of footage, and never over
	// less than what the detector allows.
	ordinaryRank = 20
	// intruderWeight puts movement while armed before what is only unusual.
	intruderWeight = 10
)

// A ranking is what is known of all of a camera's footage, once that has been replayed.
type ranking struct {
	model  *detect.Model
	parts  []*part
	looks  []look
	events []*Moment
	// opening has the lasting changes near its start.
	opening []*Moment
}

// rank returns the top moments of all cameras.
func (s *scanner) rank(ctx context.Context) (moments []*Moment, _ error) {
	if err := each(ctx, s, "learning", s.cameras, s.learn); err != nil {
		return nil, err
	}
	var parts []*part
	for _, c := range s.cameras {
		c.parts = s.divide(c)
		parts = append(parts, c.parts...)
	}
	err := s.replayAll(ctx, parts, func(c *camera) pipeline.Config {
		config := pipeline.Config{Settings: s.Settings, Model: c.model}
		if s.Limits.Labels != nil { // or else only what is listed needs a name
			config.Network = s.Network
		}
		config.Settings.RefitPeriod = never // the first minute is to be judged like the last
		if !slices.ContainsFunc(c.files, func(f *file) bool { return f.isGuessed }) {
			config.Plan = s.Plan
		}
		return config
	})
	if err != nil {
		return nil, err
	} else if err := each(ctx, s, "ranking", s.cameras, s.survey); err != nil {
		return nil, err
	}
	for _, c := range s.cameras {
		moments = append(moments, c.moments(s.Top, s.Limits)...)
	}
	slices.SortStableFunc(moments, highestFirst)
	moments = moments[:min(len(moments), s.Top)]
	if s.Limits.Labels != nil || s.networkName() == "" {
		return moments, nil
	}
	return moments, each(ctx, s, "naming", moments, s.name)
}

// name gives a moment the labels of what moves round its peak.
func (s *scanner) name(ctx context.Context, decoder *capture.Decoder, m *Moment) error {
	c, a := s.cameraOf(m), alert.Anomaly{Reason: m.Reason}
	config := pipeline.Config{Settings: s.Settings, Model: c.model, Network: s.Network}
	config.Settings.Armed = true
	clips := c.between(m.Peak.Add(-c.stretch(2*excerptReach)), m.Peak.Add(c.stretch(excerptReach)))
	_ = s.replay(ctx, decoder, clips, config, func(_ archive.Clip, f *capture.Frame, r *detect.Result) error {
		for _, e := range r.Open {
			isThere := func(box image.Rectangle) bool {
				return slices.ContainsFunc(m.Boxes, core.Rescale(box, f.Grid.Size(), space).Overlaps)
			}
			if len(f.Pix) > 0 && slices.ContainsFunc(e.Boxes, isThere) {
				a.AddLabels(e.Labels...)
			}
		}
		return nil
	}) // filming names any damage
	m.Reason, m.Labels = a.Reason, a.Labels
	return context.Cause(ctx)
}

func highestFirst(a, b *Moment) int { return cmp.Compare(b.Score, a.Score) }

// moments returns the camera's top ones, and leaves the strengths of its looks as scores.
func (c *camera) moments(top int, limits Limits) []*Moment {
	ordinary := ordinaryRank * max(1, int(c.footage()/c.stretch(24*time.Hour)))
	count := max(top, ordinary)
	if !limits.From.IsZero() || !limits.To.IsZero() || limits.Hours != nil || limits.Labels != nil {
		count *= 24 // most may be of other times
	}
	looks, events := c.lookMoments(count), c.distinct(c.events, count)
	lookLevel, eventLevel := level(looks, ordinary), level(events, ordinary)
	for i := range c.looks {
		c.looks[i].Strength /= lookLevel
	}
	for _, m := range looks {
		m.Score /= lookLevel
	}
	for _, m := range c.events {
		m.Score /= eventLevel
		if m.Reason.Kind == string(detect.Armed) {
			m.Score *= intruderWeight
		}
	}
	all := slices.Concat(events, c.withOpening(looks))
	return c.distinct(slices.DeleteFunc(all, func(m *Moment) bool { return !limits.list(m) }), top)
}

// level returns the score of a rank among some ranked moments or, of a few, their median.
func level(moments []*Moment, rank int) float32 {
	if len(moments) >= rank {
		return max(1, moments[rank-1].Score)
	} else if len(moments) > 3 {
		return max(1, moments[len(moments)/2].Score)
	}
	return 1
}

// distinct returns up to so many of the highest moments, each of which has taken in the lower ones near it.
func (c *camera) distinct(moments []*Moment, count int) (kept []*Moment) {
	gap := min(c.stretch(distinctAfter), c.footage()/50)
	slices.SortStableFunc(moments, highestFirst)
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
