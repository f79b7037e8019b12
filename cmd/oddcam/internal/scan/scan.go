// Package scan finds the most unusual moments of a recording.
//
// It is not causal. For each camera it fits one model to a sample of all the footage, and
// then reads the footage in parts, each from that model. Two cues are ranked: the
// detector's events, and how far the picture is from any that the camera saw at another time.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/schedule"
)

// The files that a scan writes.
const (
	ReportName  = "report.html"
	SummaryName = "summary.mp4"
	EventsName  = "events.csv"
)

// Options say what to look for, and where the results go.
type Options struct {
	Out       string
	Top, Jobs int
	Settings  detect.Settings
	// Plan changes the settings by the clock of the files that have one.
	Plan schedule.Plan
	// Model, if not nil, takes the place of learning from the footage.
	Model *detect.Model
	// Camera, if not empty, chooses one of the footage's cameras, or else names all of it.
	Camera string
	// Start, if not zero, is the time of each camera's first frame. Its files then follow on.
	Start    time.Time
	TimeZone *time.Location
	// FPS, if positive, replaces the files' own timing.
	FPS float64
	Log *slog.Logger
	// Progress is told, from any goroutine, what share of a step is done.
	Progress func(step string, share float64)
}

// A scanner is one run.
type scanner struct {
	Options
	cache cache
	// decoders holds the idle ones: one for each job.
	decoders chan *capture.Decoder
	cameras  []*camera
	// damage names the files that could not be read whole.
	damage []string
}

// Run scans the recordings at some paths, writes the results, and returns the moments by rank.
// After an interruption, the same call goes on from where it was.
func Run(ctx context.Context, paths []string, o Options) ([]*Moment, error) {
	s := &scanner{Options: o, cache: cache(filepath.Join(o.Out, cacheName)), decoders: make(chan *capture.Decoder, o.Jobs)}
	for range o.Jobs {
		decoder := new(capture.Decoder)
		defer decoder.Close()
		s.decoders <- decoder
	}
	if err := s.findCameras(ctx, paths); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(string(s.cache), 0o777); err != nil {
		return nil, err
	}
	if err := each(ctx, s, "learning", s.cameras, s.learn); err != nil {
		return nil, err
	}
	if err := s.readAll(ctx); err != nil {
		return nil, err
	}
	moments, err := s.rank(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.writeSummary(ctx, moments); err != nil {
		return nil, err
	}
	if err := errors.Join(s.writeEvents(moments), s.writeReport(moments)); err != nil {
		return nil, err
	}
	return moments, os.RemoveAll(string(s.cache))
}

// rank returns the top moments of all cameras.
func (s *scanner) rank(ctx context.Context) (moments []*Moment, _ error) {
	for _, c := range s.cameras {
		c.place(s.Start)
		if err := s.compareLooks(ctx, c); err != nil {
			return nil, err
		}
		if !c.isSlow() && c.isMostlyUnjudged() {
			s.Log.Warn("movement was not judged in most of the footage: it is too short, or not of the view that was learned",
				"camera", c.name)
		}
		moments = append(moments, c.moments(s.Top)...)
	}
	slices.SortStableFunc(moments, func(a, b *Moment) int { return cmp.Compare(b.Score, a.Score) })
	moments = moments[:min(len(moments), s.Top)]
	for i, m := range moments {
		m.Rank = i + 1
	}
	return moments, nil
}

func (s *scanner) noteDamage(cause string) {
	s.Log.Warn("a damaged file is used as far as it can be read", "cause", cause)
	s.damage = append(s.damage, cause)
}

// each does one step's work for every item, as many at a time as there are jobs.
func each[T any](
	ctx context.Context, s *scanner, step string, items []T, do func(context.Context, *capture.Decoder, T) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	var done atomic.Int64
	s.Progress(step, 0)
	for _, item := range items {
		group.Go(func() error {
			if ctx.Err() != nil {
				return fmt.Errorf("%s: %w", step, context.Cause(ctx))
			}
			decoder := <-s.decoders
			defer func() { s.decoders <- decoder }()
			err := do(ctx, decoder, item)
			s.Progress(step, float64(done.Add(1))/float64(len(items)))
			return err
		})
	}
	return group.Wait()
}
