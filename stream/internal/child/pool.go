package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"
)

var errCrashed = errors.New("the process that does the work crashed")

// A Pool has so many children at work at once, and starts them as they are needed. Each takes
// questions Q and gives answers A, as [Answer] does. It is safe for concurrent use.
type Pool[Q, A any] struct {
	role      string
	variables []string
	idleFor   time.Duration
	turns     chan struct{}
	idle      chan *worker
}

// NewPool returns one whose children wait for more work for a time. With none, each question has its own.
func NewPool[Q, A any](role string, size int, idleFor time.Duration, variables ...string) *Pool[Q, A] {
	variables = append(variables, "GOGC=25", "GOMAXPROCS=1")
	return &Pool[Q, A]{role, variables, idleFor, make(chan struct{}, size), make(chan *worker, size)}
}

type reply[A any] struct {
	Answer  A
	Failure string
}

// Answer returns the role of a pool's child, which is confined to the reach of its first question.
func Answer[Q interface{ Reach() Reach }, A any](answer func(Q) (A, error)) Role {
	return func(output *os.File, _ *Log) error {
		questions, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(output)
		var question Q
		confine := sync.OnceValue(func() error { return Confine(question.Reach()) })
		for {
			question = *new(Q) // gob leaves out zero fields
			if err := questions.Decode(&question); err != nil {
				return err
			}
			var r reply[A]
			err := confine()
			if err == nil {
				r.Answer, err = answer(question)
			}
			if err != nil {
				r.Failure = err.Error()
			}
			if err := replies.Encode(r); err != nil {
				return err
			}
		}
	}
}

// Ask waits its turn. A question whose child dies is given to a new one, once.
func (p *Pool[Q, A]) Ask(ctx context.Context, question Q) (none A, _ error) {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
	r, err := p.try(ctx, p.takeIdle(), question)
	if errors.Is(err, errCrashed) {
		r, err = p.try(ctx, nil, question)
	}
	if r.Failure != "" {
		return none, errors.New(r.Failure)
	}
	return r.Answer, err
}

func (p *Pool[Q, A]) takeIdle() *worker {
	for {
		select {
		case w := <-p.idle:
			if w.retirement.Stop() {
				return w
			}
		default:
			return nil
		}
	}
}

// try gives a question to a child, or to a new one if that is nil.
func (p *Pool[Q, A]) try(ctx context.Context, w *worker, question Q) (r reply[A], err error) {
	if w == nil {
		if w, err = startWorker(p.role, p.variables); err != nil {
			return r, err
		}
	}
	stop := context.AfterFunc(ctx, func() { _ = w.process.Process.Kill() })
	isAnswered := w.questions.Encode(question) == nil && w.replies.Decode(&r) == nil
	switch {
	case !stop():
		w.close()
		return reply[A]{}, context.Cause(ctx)
	case !isAnswered:
		w.close()
		return reply[A]{}, fmt.Errorf("%w (%v)", errCrashed, w.process.ProcessState)
	case p.idleFor == 0:
		w.close()
		return r, nil
	}
	w.retirement = time.AfterFunc(p.idleFor, w.close)
	select {
	case p.idle <- w:
	default: // it retires all the same
	}
	return r, nil
}

// StopIdle ends the children that wait for work, which would otherwise end just after this process.
func (p *Pool[Q, A]) StopIdle() {
	for w := p.takeIdle(); w != nil; w = p.takeIdle() {
		w.close()
	}
}

// A worker is a pool's child. It ends with its input, and so with its parent.
type worker struct {
	process    *exec.Cmd
	questions  *gob.Encoder
	replies    *gob.Decoder
	retirement *time.Timer
}

func startWorker(role string, variables []string) (*worker, error) {
	process, err := Command(context.Background(), role, variables...)
	if err != nil {
		return nil, err
	}
	input, output, err := Start(process)
	if err != nil {
		return nil, err
	}
	return &worker{process: process, questions: gob.NewEncoder(input), replies: gob.NewDecoder(output)}, nil
}

func (w *worker) close() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}
