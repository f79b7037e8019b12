package proof

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/internal/async"
)

const (
	// lookPeriod is how often the cameras are looked at. A span breaks if the clock
	// goes back between two looks, or on by more than longestStep.
	lookPeriod, longestStep = 2 * time.Second, 30 * time.Second
	// A span that has missed pictures ends after longestFlawed, so that the time of those is known.
	longestFlawed = time.Hour
	// unsentKept bounds a camera's spans that wait for the server.
	unsentKept = 100
)

// A Prover stores the spans of a process's cameras on one server.
type Prover struct {
	// Store stores the spans of each camera, and takes those that it has out of the map.
	Store  func(context.Context, map[string][]Span) error
	Worker string
	// Running returns the cameras that are alive.
	Running func() map[string]Life
	// Now is the wall clock.
	Now func() time.Time
	// Report is told how each attempt at the server went.
	Report func(error)

	// open has each running camera's span, and unsent all those that have grown since they were stored.
	open   map[string]Span
	unsent map[string][]Span
	// lives are those of the last look.
	lives map[string]Life
}

// Run stores proofs until ctx ends, and then once more.
func (p *Prover) Run(ctx context.Context) {
	p.open, p.unsent = map[string]Span{}, map[string][]Span{}
	var tried time.Time
	for async.Sleep(ctx, lookPeriod) == nil {
		if isNews := p.look(); isNews || time.Since(tried) >= Period {
			tried = time.Now()
			if err := p.Store(ctx, p.unsent); ctx.Err() == nil {
				p.Report(err)
			}
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second/2)
	defer cancel()
	_ = p.Store(last, p.unsent) // without it the gap only seems a little longer
}

// look extends the spans, and reports whether one has begun, or has something new to say.
func (p *Prover) look() (isNews bool) {
	running, now := p.Running(), p.Now().UTC()
	maps.DeleteFunc(p.open, func(camera string, s Span) bool {
		_, runs := running[camera]
		return !runs || now.Before(s.Until) || now.Sub(s.Until) > longestStep
	})
	for camera, life := range running {
		s, goesOn := p.open[camera]
		missed := max(0, life.Missed-p.lives[camera].Missed)
		if !goesOn || (s.Missed+missed > 0 && now.Sub(s.From) > longestFlawed) {
			s = Span{Version: version, ID: rand.Text(), Camera: camera, Worker: p.Worker, From: cmp.Or(s.Until, now)}
			isNews = true
		}
		isNews = isNews || life.Normal != s.Normal || life.Always != s.Always || life.Width != s.Width ||
			life.Unlabelled != s.Unlabelled || !slices.Equal(life.Zones, s.Zones) ||
			(life.Learning == nil) != (s.Learning == nil)
		life.Missed = s.Missed + missed
		s.Until, s.Life = now, life
		p.open[camera] = s
		waiting := append(slices.DeleteFunc(p.unsent[camera], func(old Span) bool { return old.ID == s.ID }), s)
		p.unsent[camera] = waiting[max(0, len(waiting)-unsentKept):]
	}
	p.lives = running
	return isNews
}
