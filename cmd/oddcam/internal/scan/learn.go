package scan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	// A model is fitted to a twentieth of the footage, in pieces, within these bounds.
	learnedShare              = 20
	leastLearned, mostLearned = 10 * time.Minute, 2 * time.Hour
	// Each piece costs the decoding from a key frame, which may be minutes before it.
	pieceCount = 40
)

// pieces returns clips that are spread evenly over the camera's footage.
func (c *camera) pieces() (pieces []archive.Clip) {
	total := c.footage()
	wanted := min(max(total/learnedShare, c.stretch(leastLearned)), c.stretch(mostLearned))
	step, length := total/pieceCount+1, wanted/pieceCount
	var next time.Duration
	for _, f := range c.files {
		due := (f.footage() - next + step - 1) / step
		switch {
		case total <= wanted:
			pieces = append(pieces, f.Clip)
		case due > 0 && f.facts.IsRaw:
			pieces = append(pieces, f.part(0, due*length))
		default:
			for i := range due {
				pieces = append(pieces, f.part(next+i*step, next+i*step+length))
			}
		}
		next += due*step - f.footage()
	}
	return pieces
}

// learn gives the camera its model: the one that was given, one from the cache or a new one.
func (s *scanner) learn(ctx context.Context, decoder *capture.Decoder, c *camera) (err error) {
	path := s.cache.path(s.key(c))
	if c.model = s.Model; c.model != nil {
		return nil
	} else if c.model, err = pipeline.LoadModel(path); err == nil {
		return nil
	}
	config, pieces := pipeline.Config{Settings: s.Settings}, c.pieces()
	config.Settings.Armed, config.Settings.Zones = false, nil // nothing is learned of an intruder
	config.Settings.Warmup = never                            // an early fit would withhold what it finds odd
	var unfitted error
	config.AfterClip = func(clip archive.Clip, d *detect.Detector) {
		if clip == pieces[len(pieces)-1] {
			unfitted = errors.Join(d.Purge(ctx), d.Refit(ctx)) // the footage has the anomalies in it
			c.model = d.Model()
		}
	}
	err = s.replay(ctx, decoder, pieces, config, nil)
	// If it is too short to fit, its looks are still ranked. Damage is named when all of it is read.
	if ctx.Err() != nil || c.model == nil || (unfitted != nil && !errors.Is(unfitted, detect.ErrTooLittleMotion)) {
		return fmt.Errorf("%s: %w", c.name, errors.Join(err, unfitted))
	}
	return errors.Join(os.MkdirAll(string(s.cache), 0o777), pipeline.SaveModel(path, c.model))
}
