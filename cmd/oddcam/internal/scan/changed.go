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
)

const (
	// The index has a look about each indexPeriod or, of footage under shortFootage, each samplePeriod.
	indexPeriod, shortFootage = 30 * time.Second, time.Hour
	// An entry of it has at most entryLooks.
	entryLooks = 240
	// faintScore is the lowest that --all lists.
	faintScore = 0.7
)

// An entry is the index's of one clip. It serves any region.
type entry struct {
	clip archive.Clip
	key  string
}

// An indexed look is at some time from its file's start.
type indexed struct {
	At time.Duration
	detect.Look
}

// entries passes over a short file, if the period already has a look.
func (s *scanner) entries(c *camera, period time.Duration) (entries []entry) {
	var last time.Time
	for _, f := range c.files {
		if f.Length < period && f.Start.Truncate(period).Equal(last) {
			continue
		}
		last = f.Start.Truncate(period)
		length := entryLooks * max(period, f.period)
		if f.facts.IsRaw {
			length = f.Length
		}
		for from := time.Duration(0); from < f.footage(); from += length {
			clip := f.part(from, from+length)
			key := keyOf(f.key(), clip.From, clip.Until, period, s.FPS, s.TimeZone.String(), s.networkName())
			entries = append(entries, entry{clip, key})
		}
	}
	return entries
}

// looksOf reads an entry, or makes it. It decodes only key frames, unless those are too few.
func (s *scanner) looksOf(
	ctx context.Context, decoder *capture.Decoder, e entry, period time.Duration,
) ([]indexed, error) {
	return recall(s.index, e.key, func() (looks []indexed, _ error) {
		for _, keyFramesEach := range []time.Duration{period, 0} {
			looks = nil
			for f := range s.frames(ctx, decoder, []archive.Clip{e.clip}, capture.Options{KeyFramesEach: keyFramesEach}) {
				if len(looks) > 0 && f.Time < looks[len(looks)-1].At+period*9/10 {
					continue
				}
				look, err := detect.LookAt(f.Grid.Picture(f.Pix), s.Network)
				if err != nil {
					return nil, err
				}
				looks = append(looks, indexed{f.Time, look})
			}
			length := cmp.Or(e.clip.Until, e.clip.Length) - e.clip.From
			if length <= 3*period*time.Duration(len(looks)) || archive.IsFolder(e.clip.Path) {
				break
			}
		}
		return looks, context.Cause(ctx)
	})
}

// A candidate is a change that lies somewhere between its moment's start and end.
type candidate struct {
	detect.LastingChange
	moment *Moment
}

// findChanges lists when the region changed for good.
func (s *scanner) findChanges(ctx context.Context) (moments []*Moment, _ error) {
	var candidates []candidate
	for _, c := range s.cameras {
		found, err := s.candidatesOf(ctx, c)
		if err != nil {
			return nil, err
		}
		for _, one := range found {
			if s.Limits.admit(one.moment.Start, one.moment.End) {
				candidates, moments = append(candidates, one), append(moments, one.moment)
			}
		}
	}
	err := each(ctx, s, "narrowing down", candidates, s.narrow)
	return withoutTwins(moments), err
}

// withoutTwins keeps the highest of a camera's changes that were narrowed down to the same time.
func withoutTwins(moments []*Moment) []*Moment {
	when := func(a, b *Moment) int { return cmp.Or(a.Source-b.Source, a.Start.Compare(b.Start)) }
	slices.SortFunc(moments, func(a, b *Moment) int { return cmp.Or(when(a, b), highestFirst(a, b)) })
	return slices.CompactFunc(moments, func(a, b *Moment) bool { return when(a, b) == 0 })
}

func (s *scanner) candidatesOf(ctx context.Context, c *camera) (candidates []candidate, _ error) {
	period := indexPeriod
	if c.footage() < shortFootage {
		period = samplePeriod
	}
	entries := s.entries(c, period)
	err := each(ctx, s, "indexing", entries, func(ctx context.Context, decoder *capture.Decoder, e entry) error {
		_, err := s.looksOf(ctx, decoder, e, period)
		return err
	})
	comparison := detect.Comparison{Region: s.Region.Polygon, Ignore: s.Settings.Ignore, Least: 1}
	comparison.Period = max(period, c.step())
	comparison.Count = int(c.footage() / comparison.Period)
	if s.All {
		comparison.Least = faintScore
	}
	var times []time.Time
	var picture *image.Gray
	for _, e := range entries {
		var looks []indexed
		if err = cmp.Or(err, context.Cause(ctx), s.index.load(e.key, &looks)); err != nil {
			return nil, err
		}
		for _, look := range looks {
			times, picture = append(times, e.clip.Start.Add(look.At)), look.Picture
			comparison.Add(look.Look)
		}
	}
	for _, change := range comparison.Changes() {
		m := c.newChange(change, picture, func(i int) time.Time { return times[i] })
		candidates = append(candidates, candidate{change, m})
	}
	return candidates, nil
}

// newChange takes one of the pictures that a change was found in, and their times.
func (c *camera) newChange(change detect.LastingChange, picture *image.Gray, at func(int) time.Time) *Moment {
	m := c.newMoment(at(change.Before), at(change.After), at(change.After))
	m.Score, m.Reason = change.Score, alert.Reason{Kind: "changed", Text: "a lasting change"}
	m.Before, m.After = at(change.ClearBefore), at(change.ClearAfter)
	m.setBoxes(picture.Rect.Size().Div(core.BlockSide), change.Pool)
	return m
}

// narrow finds the two key frames that a change lies between, and then the two frames.
func (s *scanner) narrow(ctx context.Context, decoder *capture.Decoder, c candidate) error {
	m := c.moment
	for _, keyFramesEach := range []time.Duration{m.Length() / 16, time.Second, 0} {
		times, leanings := []time.Time{m.Start}, []float64{}
		clips := s.cameraOf(m).between(m.Start, m.End)
		for f := range s.frames(ctx, decoder, clips, capture.Options{KeyFramesEach: keyFramesEach}) {
			if look, _ := detect.LookAt(f.Grid.Picture(f.Pix), nil); f.Filmed.After(m.Start) {
				times, leanings = append(times, f.Filmed), append(leanings, c.Leaning(look.Picture))
			}
		}
		times = append(times, m.End)
		before := split(leanings)
		m.Start, m.Peak, m.End = times[before], times[before+1], times[before+1]
	}
	return context.Cause(ctx)
}

// split returns how many of some pictures are from before a change: so that most on each side lean its way.
func split(leanings []float64) int {
	totals := make([]float64, len(leanings)+1)
	for i, leaning := range leanings {
		totals[i+1] = totals[i] + leaning
	}
	return slices.Index(totals, slices.Max(totals))
}
