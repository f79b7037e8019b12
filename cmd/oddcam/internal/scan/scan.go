// Package scan finds the most unusual moments of a recording, or answers a question about a region of it.
//
// It is not causal. To find what is unusual, for each camera it fits one model to a sample of all the footage, and
// then reads the footage in parts, each from that model. Two things are ranked: the
// detector's events, and the looks that a [detect.Survey] finds no other time to explain.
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
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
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
	Question  Question
	Region    Region
	Limits    Limits
	// All lists the lesser changes of a restless region too.
	All bool
	// Command is the words of one that scans the same footage, for the report to add a question to.
	Command  []string
	Settings detect.Settings
	// Plan changes the settings by the clock of the files that have one.
	Plan schedule.Plan
	// Model, if not nil, takes the place of learning from the footage.
	Model *detect.Model
	// Network may be nil, for no labels.
	Network detect.Network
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
	// cache goes when the scan is done, and index stays for the next.
	cache, index cache
	// decoders holds the idle ones: one for each job.
	decoders chan *capture.Decoder
	cameras  []*camera
	// damage names the files that could not be read whole.
	mu     sync.Mutex
	damage []string
	// lesser counts the changes that are left out.
	lesser int
}

// Run scans some cameras' recordings, writes the results, and returns the moments in their order.
// After an interruption, the same call goes on from where it was.
func Run(ctx context.Context, named []*archive.Camera, o Options) ([]*Moment, error) {
	s := &scanner{
		Options: o, cache: cache(filepath.Join(o.Out, cacheName)), index: cache(filepath.Join(o.Out, indexName)),
		decoders: make(chan *capture.Decoder, o.Jobs),
	}
	for range o.Jobs {
		decoder := new(capture.Decoder)
		defer decoder.Close()
		s.decoders <- decoder
	}
	moments, err := s.find(ctx, named)
	if err != nil {
		return nil, err
	}
	for i, m := range moments {
		m.Rank = i + 1
	}
	if err := s.filmAll(ctx, moments); err != nil {
		return nil, err
	}
	if err := errors.Join(s.writeEvents(moments), s.writeReport(moments)); err != nil {
		return nil, err
	}
	return moments, os.RemoveAll(string(s.cache))
}

func (s *scanner) find(ctx context.Context, named []*archive.Camera) ([]*Moment, error) {
	answer := map[Question]func(context.Context, []*archive.Camera) ([]*Moment, error){
		Changed: s.findChanges, Moved: s.findPassages,
	}[s.Question]
	if answer == nil {
		return s.rank(ctx, named)
	}
	moments, err := answer(ctx, named)
	moments = slices.DeleteFunc(moments, func(m *Moment) bool { return !s.Limits.list(m) })
	slices.SortStableFunc(moments, func(a, b *Moment) int { return a.Start.Compare(b.Start) })
	return moments, err
}

// rank returns the top moments of all cameras.
func (s *scanner) rank(ctx context.Context, named []*archive.Camera) (moments []*Moment, _ error) {
	if err := s.findCameras(ctx, named, "opening", s.probe); err != nil {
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
	for _, c := range s.cameras {
		c.place(s.Start)
	}
	if err := each(ctx, s, "ranking", s.cameras, s.compareLooks); err != nil {
		return nil, err
	}
	for _, c := range s.cameras {
		if !c.isSlow() && c.isMostlyUnjudged() {
			s.Log.Warn("movement was not judged in most of the footage: it is too short, or not of the view that was learned",
				"camera", c.name)
		}
		moments = append(moments, c.moments(s.Top, s.Limits)...)
	}
	slices.SortStableFunc(moments, func(a, b *Moment) int { return cmp.Compare(b.Score, a.Score) })
	return moments[:min(len(moments), s.Top)], nil
}

// useNetwork has a detector name things. It returns the [capture.Options.Details] for that.
func (s *scanner) useNetwork(d *detect.Detector) *atomic.Bool {
	d.Use(s.Network)
	details := new(atomic.Bool)
	details.Store(s.networkName() != "")
	return details
}

func (s *scanner) networkName() string {
	if s.Network == nil {
		return ""
	}
	return s.Network.Name()
}

func (s *scanner) noteDamage(cause string) {
	s.Log.Warn("a damaged file is used as far as it can be read", "cause", cause)
	s.mu.Lock()
	defer s.mu.Unlock()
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
