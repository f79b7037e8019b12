// Package scan finds the most unusual moments of a recording, or answers a question about a region of it.
//
// It is not causal. To find what is unusual, for each camera it fits one model to a sample of all the footage, and
// then replays the footage in parts, each from that model. Two things are ranked: the
// detector's events, and the looks that a [detect.Survey] finds no other time to explain.
package scan

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	Region    detect.Zone
	Limits    Limits
	// All lists faint changes too.
	All bool
	// Export has the ranks of the moments that are each to get a ZIP.
	Export []int
	// Command is the words of one that scans the same footage, and Asked are those that it needs to ask the same.
	Command, Asked []string
	Settings       detect.Settings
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
}

// Run scans some cameras' recordings, writes the results, and returns the moments in their order.
// After an interruption, the same call goes on from where it was.
func Run(ctx context.Context, named []*archive.Camera, o Options) ([]*Moment, error) {
	s := &scanner{
		Options: o, cache: cache(filepath.Join(o.Out, ".scan")), index: cache(filepath.Join(o.Out, "index")),
		decoders: make(chan *capture.Decoder, o.Jobs),
	}
	for range o.Jobs {
		decoder := new(capture.Decoder)
		defer decoder.Close()
		s.decoders <- decoder
	}
	if err := s.findCameras(ctx, named); err != nil {
		return nil, err
	}
	defer func() {
		for _, cause := range s.damage {
			s.Log.Warn("a damaged file was used as far as it could be read", "cause", cause)
		}
	}()
	// An export of what the same question has just listed need not find it again.
	var last listing
	asked := keyOf(s.Asked, s.key(s.cameras...))
	if len(o.Export) == 0 || s.index.load(listingName, &last) != nil || last.Asked != asked {
		moments, err := s.find(ctx)
		if err != nil {
			return nil, err
		}
		last = listing{asked, moments}
		if err := s.present(ctx, last); err != nil {
			return nil, err
		}
	}
	return last.Moments, s.exportAll(ctx, last.Moments)
}

const listingName = "listing"

// A listing is the answer to the latest question.
type listing struct {
	Asked   string
	Moments []*Moment
}

func (s *scanner) find(ctx context.Context) ([]*Moment, error) {
	moments, err := map[Question]func(context.Context) ([]*Moment, error){
		Unusual: s.rank, Changed: s.findChanges, Moved: s.findPassages,
	}[s.Question](ctx)
	if s.Question != Unusual {
		moments = slices.DeleteFunc(moments, func(m *Moment) bool { return !s.Limits.list(m) })
		slices.SortStableFunc(moments, func(a, b *Moment) int { return a.Start.Compare(b.Start) })
	}
	for i, m := range moments {
		m.Rank, m.Start, m.End = i+1, m.Start.In(s.TimeZone), m.End.In(s.TimeZone)
		if s.Region.Name != "" {
			m.Zones = []string{s.Region.Name}
		}
		f := s.cameraOf(m).at(m.Start)
		m.File, m.Offset = f.Path, max(0, m.Start.Sub(f.Start))
	}
	return moments, err
}

func (s *scanner) present(ctx context.Context, l listing) error {
	if err := s.filmAll(ctx, l.Moments); err != nil {
		return err
	}
	err := errors.Join(s.writeEvents(l.Moments), s.writeReport(l.Moments), s.index.save(listingName, l))
	if err != nil {
		return err
	}
	return os.RemoveAll(string(s.cache))
}

func (s *scanner) cameraOf(m *Moment) *camera { return s.cameras[m.Source] }

// key stands for some cameras' footage, and for how it is judged.
func (s *scanner) key(cameras ...*camera) string {
	key := keyOf(s.Settings, s.Plan, s.Region, s.FPS, s.TimeZone.String(), s.networkName())
	if s.Model != nil {
		hash := sha256.New()
		_, _ = s.Model.WriteTo(hash) // it has been read, and a hash takes all
		key = keyOf(key, hash.Sum(nil))
	}
	for _, c := range cameras {
		for _, f := range c.files {
			key = keyOf(key, f.key(), f.Start)
		}
	}
	return key
}

func (s *scanner) networkName() string {
	if s.Network == nil {
		return ""
	}
	return s.Network.Name()
}

func (s *scanner) noteDamage(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for cause := range strings.SplitSeq(err.Error(), "\n") {
		if !slices.Contains(s.damage, cause) {
			s.damage = append(s.damage, cause)
		}
	}
}

// frames yields those of some clips that have a picture, each with its time of day.
func (s *scanner) frames(
	ctx context.Context, decoder *capture.Decoder, clips []archive.Clip, o capture.Options,
) iter.Seq[*capture.Frame] {
	return func(yield func(*capture.Frame) bool) {
		for _, clip := range clips {
			o.FPS, o.TimeZone, o.From, o.Until = s.FPS, s.TimeZone, clip.From, clip.Until
			for f, err := range decoder.Frames(ctx, capture.SourceOf(clip), o) {
				if err != nil && ctx.Err() == nil {
					s.noteDamage(err)
				} else if err == nil && len(f.Pix) > 0 {
					f.Filmed = clip.Start.Add(f.Time)
					if !yield(f) {
						return
					}
				}
			}
		}
	}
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
