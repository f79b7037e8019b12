package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/schedule"
)

const (
	// A model is fitted to a twentieth of the footage, in pieces, within these bounds.
	learnedShare              = 20
	leastLearned, mostLearned = 10 * time.Minute, 2 * time.Hour
	// Each piece costs the decoding from a key frame, which may be minutes before it.
	pieceCount = 40
	// never is longer than any warm-up or part.
	never = 1000 * time.Hour
)

// A span is some of a file. With no until, it runs to the file's end.
type span struct {
	file        *file
	from, until time.Duration
}

// pieces returns spans that are spread evenly over the camera's footage.
func (c *camera) pieces() (pieces []span) {
	// A file that claims no length is given a piece from its start.
	var total time.Duration
	for _, f := range c.files {
		total += cmp.Or(f.length, leastLearned)
	}
	wanted := min(max(total/learnedShare, c.stretch(leastLearned)), c.stretch(mostLearned))
	step, pieceLength := total/pieceCount+1, wanted/pieceCount
	var next time.Duration
	for _, f := range c.files {
		length := cmp.Or(f.length, leastLearned)
		due := (length - next + step - 1) / step
		switch {
		case total <= wanted:
			pieces = append(pieces, span{f, 0, wanted})
		case due > 0 && f.length == 0:
			pieces = append(pieces, span{f, 0, due * pieceLength})
		default:
			for i := range due {
				pieces = append(pieces, span{f, next + i*step, next + i*step + pieceLength})
			}
		}
		next += due*step - length
	}
	return pieces
}

// learn gives the camera its model: the one that was given, one from the cache or a new one.
func (s *scanner) learn(ctx context.Context, decoder *capture.Decoder, c *camera) (err error) {
	if s.Model != nil {
		hash := sha256.New()
		_, err := s.Model.WriteTo(hash)
		c.model, c.modelKey = s.Model, keyOf(s.Settings, s.FPS, hash.Sum(nil))
		return err
	}
	c.modelKey = keyOf(s.Settings, s.FPS)
	for _, f := range c.files {
		c.modelKey = keyOf(c.modelKey, f.key())
	}
	c.model, err = pipeline.LoadModel(s.cache.path(c.modelKey))
	if err == nil {
		return nil
	}
	c.model, err = s.fit(ctx, decoder, c)
	if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return pipeline.SaveModel(s.cache.path(c.modelKey), c.model)
}

func (s *scanner) fit(ctx context.Context, decoder *capture.Decoder, c *camera) (*detect.Model, error) {
	settings := s.Settings
	settings.Armed, settings.Zones = false, nil // nothing is learned of an intruder
	settings.Warmup = never                     // an early fit would withhold what it finds odd
	settings.Recipe.Without = "scene"           // a survey judges the looks
	detector, err := detect.New(detect.GridFor(c.files[0].size), settings)
	if err != nil {
		return nil, err
	}
	defer detector.Close()
	for _, piece := range c.pieces() {
		_, err := s.play(ctx, decoder, piece, detector, schedule.Follower{}, func(*capture.Frame, *detect.Result) {})
		if err != nil {
			return nil, err
		}
		detector.Break()
	}
	// The footage has the anomalies in it. If it is too short to fit, its looks are still ranked.
	for _, step := range []func(context.Context) error{detector.Purge, detector.Refit} {
		if err := step(ctx); err != nil && !errors.Is(err, detect.ErrTooLittleMotion) {
			return nil, err
		}
	}
	return detector.Model(), nil
}

// play shows a span to a detector. It visits each frame, with no result if it has no picture.
func (s *scanner) play(
	ctx context.Context, decoder *capture.Decoder, p span, d *detect.Detector, plan schedule.Follower,
	visit func(*capture.Frame, *detect.Result),
) (damage string, _ error) {
	options := capture.Options{Grid: d.Grid(), FPS: s.FPS, TimeZone: s.TimeZone, From: p.from, Until: p.until}
	options.Details = s.useNetwork(d)
	for f, err := range decoder.Frames(ctx, capture.SourceOf(p.file.Clip), options) {
		if err != nil {
			return err.Error(), context.Cause(ctx)
		}
		var result *detect.Result
		if settings, changed := plan.Advance(p.file.start.Add(f.Time).In(s.TimeZone)); changed {
			err = d.Adjust(settings)
		}
		if len(f.Pix) > 0 && err == nil {
			result, err = d.Process(f.ForDetector())
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", p.file.Path, err)
		}
		visit(f, result)
	}
	return "", nil
}
