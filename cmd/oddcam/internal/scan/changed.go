package scan

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/lasting"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// A candidate is a change that lies somewhere between two instants.
type candidate struct {
	lasting.Change
	*Moment
	before, after instant
	// size is that of the index's pictures.
	size image.Point
}

// findChanges lists when the region changed for good.
func (s *scanner) findChanges(ctx context.Context, named []*archive.Camera) (moments []*Moment, _ error) {
	if err := s.findCameras(ctx, named, "indexing", s.indexEach(indexPeriod)); err != nil {
		return nil, err
	}
	var candidates []*candidate
	for _, c := range s.cameras {
		found, err := s.candidatesOf(ctx, c)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, found...)
	}
	if s.lesser > 0 {
		s.Log.Warn("the region changes often, so its lesser changes are left out: --all lists them", "left_out", s.lesser)
	}
	for _, c := range candidates {
		moments = append(moments, c.Moment)
	}
	return moments, each(ctx, s, "narrowing down", candidates, s.narrow)
}

func (s *scanner) candidatesOf(ctx context.Context, c *camera) (candidates []*candidate, _ error) {
	period, pictures := indexPeriod, 0
	for _, f := range c.files {
		pictures += f.indexed
	}
	if pictures < leastIndexed && c.length() < leastIndexed*indexPeriod {
		period = shortPeriod
		if err := each(ctx, s, "indexing", c.files, s.indexEach(period)); err != nil {
			return nil, err
		}
	}
	c.sort()
	c.place(s.Start)
	var samples []lasting.Sample
	var places []instant
	var size image.Point
	for _, f := range c.files {
		if f.hasStandIn() {
			continue
		}
		var e entry
		if err := s.index.load(s.entryKey(f, period), &e); err != nil {
			return nil, err
		}
		size = e.PictureSize
		for i, picture := range e.Pictures {
			// Short files each have a picture, which is more than is needed.
			at := instant{f, picture.At}
			if len(samples) == 0 || i > 0 || at.time().Sub(samples[len(samples)-1].At) > period*2/3 {
				samples = append(samples, lasting.Sample{At: at.time(), Look: s.Region.Look(e.picture(i))})
				places = append(places, at)
			}
		}
	}
	for _, change := range lasting.Find(samples) {
		before, after := places[change.After-1], places[change.After]
		if !s.Limits.admit(before.time(), after.time()) {
			continue
		} else if change.IsLesser && !s.All {
			s.lesser++
			continue
		}
		candidates = append(candidates, &candidate{change, &Moment{
			Score: change.Score, Reason: alert.Reason{Kind: "changed", Text: "a lasting change"}, Zones: s.Region.zones(),
			camera: c, boxes: []image.Rectangle{s.Region.in(after.file.grid())},
			compared: []instant{places[change.ClearBefore], places[change.ClearAfter]},
		}, before, after, size})
	}
	return candidates, nil
}

// narrow finds the two key frames that a change lies between, and then the two frames.
func (s *scanner) narrow(ctx context.Context, decoder *capture.Decoder, c *candidate) error {
	for _, keyFramesEach := range []time.Duration{time.Second, 0} {
		var looks []lasting.Look
		var places []instant
		for _, p := range c.camera.spans(c.before.time(), c.after.time()) {
			options := capture.Options{
				FPS: s.FPS, TimeZone: s.TimeZone, From: p.from, Until: p.until, KeyFramesEach: keyFramesEach,
			}
			for f, err := range decoder.Frames(ctx, capture.SourceOf(p.file.Clip), options) {
				if err == nil && len(f.Pix) > 0 && (instant{p.file, f.Time}).time().After(c.before.time()) {
					looks = append(looks, s.Region.Look(shrink(f, c.size)))
					places = append(places, instant{p.file, f.Time})
				}
			}
		}
		places = slices.Concat([]instant{c.before}, places, []instant{c.after})
		split := c.Split(looks)
		c.before, c.after = places[split], places[split+1]
	}
	c.Start, c.End = c.before.time(), c.after.time()
	c.start, c.peak = c.before, c.after
	return context.Cause(ctx)
}
