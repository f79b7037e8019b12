package render

import (
	"context"
	"encoding/gob"
	"errors"
	"os/exec"
	"runtime"
	"time"

	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// idleFor is how long a renderer waits for more work. An event's messages come in a row, and then none for hours.
const idleFor = 20 * time.Second

var errCrashed = errors.New("the process that makes it crashed")

// An order asks a renderer for a clip of some packets, or for a snapshot: of the frame that shows
// the search's things or, if it has none, of the last.
type order struct {
	Packets *packets.Excerpt
	Clip    bool
	Search
	// Scratch is a folder to work in, if the disk has room for one.
	Scratch string
}

type answer struct {
	Found
	Failure string
}

// A pool has so many renderers at work at once, and starts them as they are needed.
type pool struct {
	turns chan struct{}
	idle  chan *renderer
}

var renderers = newPool(min(max(runtime.GOMAXPROCS(0), 2), 4))

func newPool(size int) *pool { return &pool{make(chan struct{}, size), make(chan *renderer, size)} }

// ask waits its turn. An order whose renderer dies is given to a new one, once.
func (p *pool) ask(ctx context.Context, o order) (a answer, err error) {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return a, context.Cause(ctx)
	}
	a, err = p.try(ctx, p.takeIdle(), o)
	if errors.Is(err, errCrashed) {
		a, err = p.try(ctx, nil, o)
	}
	if a.Failure != "" {
		return a, errors.New(a.Failure)
	}
	return a, err
}

func (p *pool) takeIdle() *renderer {
	for {
		select {
		case r := <-p.idle:
			if r.retirement.Stop() {
				return r
			}
		default:
			return nil
		}
	}
}

// try gives an order to a renderer, or to a new one if that is nil.
func (p *pool) try(ctx context.Context, r *renderer, o order) (a answer, err error) {
	if r == nil {
		if r, err = startRenderer(); err != nil {
			return a, err
		}
	}
	stop := context.AfterFunc(ctx, func() { _ = r.process.Process.Kill() })
	isAnswered := r.orders.Encode(o) == nil && r.answers.Decode(&a) == nil
	switch {
	case !stop():
		r.close()
		return answer{}, context.Cause(ctx)
	case !isAnswered:
		r.close()
		return answer{}, errCrashed
	}
	r.retirement = time.AfterFunc(idleFor, r.close)
	select {
	case p.idle <- r:
	default: // it retires all the same
	}
	return a, nil
}

// A renderer is a child process. It ends with its input, and so with its parent.
type renderer struct {
	process    *exec.Cmd
	orders     *gob.Encoder
	answers    *gob.Decoder
	retirement *time.Timer
}

func startRenderer() (*renderer, error) {
	process, err := child.Command(context.Background(), evidenceRole, encoderOptions, "GOGC=25", "GOMAXPROCS=1")
	if err != nil {
		return nil, err
	}
	input, output, err := child.Start(process)
	if err != nil {
		return nil, err
	}
	return &renderer{process: process, orders: gob.NewEncoder(input), answers: gob.NewDecoder(output)}, nil
}

func (r *renderer) close() {
	_ = r.process.Process.Kill()
	_ = r.process.Wait()
}

// StopIdle ends the renderers that wait for work, which would otherwise end just after this process.
func StopIdle() {
	for r := renderers.takeIdle(); r != nil; r = renderers.takeIdle() {
		r.close()
	}
}
