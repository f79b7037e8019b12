package scan

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// A camera's footage is cut into leastParts, within these lengths. That does not depend on the
	// number of jobs, so the result doesn't either.
	leastParts                = 16
	shortestPart, longestPart = 2 * time.Minute, 30 * time.Minute
	// A part is watched from leadIn before, since whoever is there at first is taken for the scene.
	leadIn = 20 * time.Second
	// never is longer than any warm-up or part.
	never = 1000 * time.Hour
)

// A part is some of a camera's footage that has no gap. It is the unit of work, and of resuming.
type part struct {
	camera *camera
	clips  []archive.Clip
	// from and to bound it, and follows says that it goes on from the part before.
	from, to time.Time
	follows  bool
	key      string
}

// findings are what replaying a part gives.
type findings struct {
	Events  []*Moment
	Samples []sample
	Damage  string
}

// A sample is a picture at a size that shows furniture and people, but not their detail.
type sample struct {
	At        time.Time
	Thumbnail *image.Gray
	// Judged says that the detector was watching movement.
	Judged bool
}

func (s *scanner) divide(c *camera) (parts []*part) {
	length := min(max(c.footage()/leastParts, c.stretch(shortestPart)), c.stretch(longestPart)).Truncate(samplePeriod)
	key, last := keyOf(s.key(c), s.Question, s.Limits.Labels != nil), new(part)
	var filled time.Duration
	for _, f := range c.files {
		count := max(1, (f.footage()+length/2)/length)
		if f.facts.IsRaw { // it would be read from its start for each
			count = 1
		}
		for i := range count {
			clip := f.part(i*f.footage()/count, (i+1)*f.footage()/count)
			from := f.Start.Add(clip.From)
			follows := from.Sub(last.to).Abs() <= c.stretch(longestJoin)
			if !follows || 2*filled+f.footage()/count > 2*length {
				last, filled = &part{camera: c, from: from, follows: follows, key: keyOf(key, len(parts))}, 0
				parts = append(parts, last)
			}
			last.clips, last.to = append(last.clips, clip), f.Start.Add(cmp.Or(clip.Until, f.Length))
			filled += f.footage() / count
		}
	}
	return parts
}

// replay runs the pipeline over some of a camera's footage, on the clock that `oddcam replay` would give it.
func (s *scanner) replay(
	ctx context.Context, decoder *capture.Decoder, clips []archive.Clip, c pipeline.Config, observe pipeline.Observer,
) error {
	c.Camera, c.Continuous, c.Reader, c.FPS, c.TimeZone = "scan", true, decoder, s.FPS, s.TimeZone
	c.Settings.Recipe.Without = "scene" // a survey judges the looks
	err := pipeline.Replay(ctx, clips, c, observe)
	if errors.Is(err, pipeline.ErrOtherScene) && s.Model == nil { // the camera has changed the shape of its pictures
		c.Model = nil
		err = pipeline.Replay(ctx, clips, c, observe)
	}
	return cmp.Or(context.Cause(ctx), err)
}

// replayAll replays each part that the cache lacks.
func (s *scanner) replayAll(ctx context.Context, parts []*part, configure func(*camera) pipeline.Config) error {
	left := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return s.cache.load(p.key, new(findings)) == nil })
	if len(left) < len(parts) {
		s.Log.Info("resuming an earlier scan", "parts_done", len(parts)-len(left), "parts", len(parts))
	}
	return each(ctx, s, "reading", left, func(ctx context.Context, decoder *capture.Decoder, p *part) error {
		config, clips := configure(p.camera), p.clips
		if before := p.from.Add(-p.camera.stretch(leadIn)); p.follows && !p.camera.at(before).facts.IsRaw {
			clips = append(p.camera.between(before, p.from), clips...)
		}
		w := watcher{part: p, zones: config.Settings.Zones, open: map[int]*followed{}, isRanking: s.Question == Unusual}
		err := s.replay(ctx, decoder, clips, config, w.see)
		if ctx.Err() != nil || errors.Is(err, pipeline.ErrOtherScene) {
			return err
		} else if err != nil {
			w.Damage = err.Error()
		}
		w.finish()
		return s.cache.save(p.key, w.findings)
	})
}

// findingsOf yields each part's, or sets an error.
func (s *scanner) findingsOf(parts []*part, failure *error) func(yield func(*part, *findings) bool) {
	return func(yield func(*part, *findings) bool) {
		for _, p := range parts {
			found := new(findings)
			if *failure = cmp.Or(*failure, s.cache.load(p.key, found)); found.Damage != "" {
				s.noteDamage(errors.New(found.Damage))
			}
			if *failure != nil || !yield(p, found) {
				return
			}
		}
	}
}
