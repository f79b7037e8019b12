package proof

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/jet"
	"github.com/oddcam/oddcam/stream/internal/nats/natsconn"
)

const (
	// lookPeriod is how often the cameras are looked at. A span breaks if the clock
	// goes back between two looks, or on by more than longestStep.
	lookPeriod, longestStep = 2 * time.Second, 30 * time.Second
	// A span that has missed pictures ends after longestFlawed, so that the time of those is known.
	longestFlawed = time.Hour
	// unsentKept bounds a camera's spans that wait for the server.
	unsentKept = 100

	streamSpans, streamBytes = 50_000, 16 << 20
)

// A Prover stores the spans of a process's cameras on one server.
type Prover struct {
	JetStream jetstream.JetStream
	Replicas  int
	Worker    string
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
			if err := p.store(ctx); ctx.Err() == nil {
				p.Report(err)
			}
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second/2)
	defer cancel()
	_ = p.store(last) // without it the gap only seems a little longer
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
			life.Unlabelled != s.Unlabelled || !slices.Equal(life.Zones, s.Zones)
		life.Missed = s.Missed + missed
		s.Until, s.Life = now, life
		p.open[camera] = s
		waiting := append(slices.DeleteFunc(p.unsent[camera], func(old Span) bool { return old.ID == s.ID }), s)
		p.unsent[camera] = waiting[max(0, len(waiting)-unsentKept):]
	}
	p.lives = running
	return isNews
}

// store sends what waits. A camera that the server refuses holds up no other.
func (p *Prover) store(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*natsconn.RequestTimeout)
	defer cancel()
	if len(p.unsent) == 0 {
		return nil
	}
	if err := p.ensureStream(ctx); err != nil {
		return err
	}
	cameras := slices.Collect(maps.Keys(p.unsent))
	failures := make([]error, len(cameras))
	var sending errgroup.Group
	sending.SetLimit(32)
	for i, camera := range cameras {
		sending.Go(func() error {
			failures[i] = p.publish(ctx, p.unsent[camera])
			return failures[i]
		})
	}
	err := sending.Wait()
	for i, camera := range cameras {
		if failures[i] == nil {
			delete(p.unsent, camera)
		}
	}
	return err
}

func (p *Prover) publish(ctx context.Context, spans []Span) error {
	for _, s := range spans {
		data, err := json.Marshal(s)
		if err != nil {
			return err
		}
		if _, err := p.JetStream.Publish(ctx, prefix+s.Camera+"."+s.ID, data, jetstream.WithRetryAttempts(0)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Prover) ensureStream(ctx context.Context) error {
	_, err := p.JetStream.StreamNameBySubject(ctx, prefix+"*.*")
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	// In an account with little room, the alerts come first.
	if _, err := p.JetStream.StreamNameBySubject(ctx, jet.AnomalySubject(jet.AnyCamera)); err != nil {
		return err
	}
	_, err = jet.Create(jet.Size{Replicas: p.Replicas}, streamBytes, func(size jet.Size) (jetstream.Stream, error) {
		return p.JetStream.CreateStream(ctx, jetstream.StreamConfig{
			Name: Stream, Description: "when oddcam's cameras were running", Subjects: []string{prefix + "*.*"},
			MaxMsgs: streamSpans, MaxMsgsPerSubject: 1, Replicas: size.Replicas, MaxBytes: size.MaxBytes,
		})
	})
	return err
}

// Decode returns the span in a stored message, if it is one that this version understands.
func Decode(data []byte) (s Span, ok bool) {
	err := json.Unmarshal(data, &s)
	return s, err == nil && s.Version == version && alert.CheckCamera(s.Camera) == nil
}
