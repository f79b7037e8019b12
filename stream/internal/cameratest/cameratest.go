// Package cameratest gives tests a camera that needs no decoder: it shows the generated
// scene, by whatever clock the test runs on.
package cameratest

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// Source is a camera's URL that is never dialled.
var Source = capture.NewSource("rtsp://admin:s3cret@camera.invalid/stream")

// A Reader is a [capture.FrameReader] with ten frames a second. It is safe for concurrent use.
type Reader struct {
	// Period, if not 0, is the time between its frames, of which each connection has one at once.
	Period atomic.Int64
	// Failure, if not nil, ends every connection. Stalled keeps them, but sends nothing.
	Failure atomic.Pointer[error]
	Stalled atomic.Bool
	// Wide makes the source claim another shape and show another view.
	Wide        atomic.Bool
	Connections atomic.Int64

	// Scene may be changed before the first connection.
	Scene *scene.Scene
	began time.Time
}

// NewReader starts the scene now, with a cyclist entering at each of some times.
func NewReader(rides ...time.Duration) *Reader {
	return &Reader{Scene: scene.New(2, rides...), began: time.Now()}
}

// Fail makes the source fail with a text, or with "" work again.
func (r *Reader) Fail(text string) {
	if text == "" {
		r.Failure.Store(nil)
	} else {
		r.Failure.Store(new(errors.New(text)))
	}
}

// Frames implements [capture.FrameReader].
func (r *Reader) Frames(ctx context.Context, _ capture.Source, o capture.Options) iter.Seq2[*capture.Frame, error] {
	return func(yield func(*capture.Frame, error) bool) {
		r.Connections.Add(1)
		connected := time.Now()
		var sent time.Time
		for number := 1; ; number++ {
			if async.Sleep(ctx, detect.Interval) != nil {
				yield(nil, context.Cause(ctx))
				return
			}
			if failure := r.Failure.Load(); failure != nil {
				yield(nil, *failure)
				return
			}
			if r.Stalled.Load() || time.Since(sent) < time.Duration(r.Period.Load()) {
				continue
			}
			sent = time.Now()
			f := r.frame(o)
			f.Number, f.Time = number, time.Since(connected)
			if !yield(f, nil) {
				return
			}
		}
	}
}

func (r *Reader) frame(o capture.Options) *capture.Frame {
	f := &capture.Frame{Period: detect.Interval, Size: scene.Size, Grid: detect.GridFor(scene.Size)}
	f.Pix = r.Scene.Draw(nil, time.Since(r.began)).Pix
	if r.Wide.Load() {
		f.Size = image.Pt(3*scene.Size.X, scene.Size.Y)
		for i := range f.Pix {
			f.Pix[i] = uint8(i * i >> 7)
		}
	}
	if o.PicturePixels > 0 {
		f.Picture = &render.Picture{Size: image.Pt(2, 2), I420: make([]uint8, 6)}
	}
	return f
}

// Close implements [capture.FrameReader].
func (*Reader) Close() {}

// Model returns a model of the scene's walkers. Call it outside a synctest bubble first.
var Model = sync.OnceValue(func() *detect.Model {
	d, err := detect.New(detect.GridFor(scene.Size), detect.DefaultSettings())
	walkers := scene.New(1)
	for at := time.Duration(0); at < 20*time.Second && err == nil; at += detect.Interval {
		_, err = d.Process(detect.Frame{Pix: walkers.Draw(nil, at).Pix, Number: int(at/detect.Interval) + 1, Time: at})
	}
	if err := errors.Join(err, d.Refit(context.Background())); err != nil {
		panic(err)
	}
	return d.Model()
})

// An Encoder makes evidence that is only its own name. A clip takes it Delay.
type Encoder struct{ Delay time.Duration }

// Snapshot implements the recorder's encoder.
func (Encoder) Snapshot(context.Context, render.Shot, *packets.Excerpt, bool) (whole, crop []byte, _ error) {
	return []byte("snapshot"), []byte("crop"), nil
}

// Copy implements the recorder's encoder.
func (Encoder) Copy(_ context.Context, e *packets.Excerpt) ([]byte, error) {
	return fmt.Appendf(nil, "%v to %v", e.Packets[0].Time, e.Packets[len(e.Packets)-1].Time), nil
}

// Encode implements the recorder's encoder.
func (e Encoder) Encode(ctx context.Context, _ []render.Shot) ([]byte, error) {
	if err := async.Sleep(ctx, e.Delay); err != nil {
		return nil, err
	}
	return []byte("clip"), nil
}

// A Sink collects durable messages. It is safe for concurrent use.
type Sink struct {
	mu       sync.Mutex
	messages []alert.Message
}

// Take is the sink itself.
func (s *Sink) Take(m alert.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.Durable() {
		s.messages = append(s.messages, m)
	}
	return nil
}

// Of returns the messages of a type.
func (s *Sink) Of(kind alert.Type) (messages []alert.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.messages {
		if m.Type == kind {
			messages = append(messages, m)
		}
	}
	return messages
}

// States returns a camera's states, each with its detail if it has one.
func (s *Sink) States(camera string) (states []string) {
	for _, m := range s.Of(alert.CameraStatus) {
		state := m.Status.State
		if m.Status.Detail != "" {
			state += ": " + m.Status.Detail
		}
		if m.Camera() == camera {
			states = append(states, state)
		}
	}
	return states
}
