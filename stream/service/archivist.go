package service

import (
	"context"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

const (
	// So many near misses and examples may wait, each for as long as patience.
	waitingNearMisses, waitingExamples = 8, 256
	patience                           = time.Minute
	// shelfPeriod is how often the kept events are looked over.
	shelfPeriod = 10 * time.Second
)

// An archivist stores what is no alert, and so must hold none up: near misses, the examples that
// outlast an event's pictures, and the rest of an event that was kept while it was open.
type archivist struct {
	*history.History
	reporter             fault.Reporter
	nearMisses, examples chan alert.Message
}

func (s *Service) startArchivist() {
	s.archivist = &archivist{
		s.broker.History, s.reporter, make(chan alert.Message, waitingNearMisses), make(chan alert.Message, waitingExamples),
	}
	s.background(s.archivist.run)
}

// Take implements [record.NearMisses].
func (a *archivist) Take(m alert.Message) { a.queue(a.nearMisses, m, "near_misses") }

// see takes the example from a message on its way out.
func (a *archivist) see(m alert.Message) {
	if m.Attached.Example != nil {
		m.Attached = alert.Attachments{Example: m.Attached.Example}
		a.queue(a.examples, m, "examples")
	}
}

func (a *archivist) queue(waiting chan<- alert.Message, m alert.Message, what string) {
	select {
	case waiting <- m:
	default:
		a.reporter.CountDropped(what, 1)
	}
}

func (a *archivist) run(ctx context.Context) {
	incomplete := a.reporter.Track(fault.Kind{
		Began: "a kept event lacks the rest of its evidence", Ended: "the kept events are whole again",
	})
	_ = a.ReadShelf(ctx) // until it has been read, every near miss seems worth recording
	for tick := time.Tick(shelfPeriod); ctx.Err() == nil; {
		select {
		case m := <-a.nearMisses:
			a.store(ctx, m, "near_misses", a.AddNearMiss)
		case m := <-a.examples:
			a.store(ctx, m, "examples", a.AddExample)
		case <-tick:
			if a.ReadShelf(ctx) == nil { // an outage has a fault of its own
				incomplete.Report(a.CompleteKept(ctx))
			}
		case <-ctx.Done():
		}
	}
}

func (a *archivist) store(
	ctx context.Context, m alert.Message, what string, add func(context.Context, alert.Message) error,
) {
	trying, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := async.Retry(trying, patience/4, func() error { return add(trying, m) }); err != nil && ctx.Err() == nil {
		a.reporter.CountDropped(what, 1)
		a.reporter.Warn("could not be stored", "what", what, "camera", m.Camera(), "error", err)
	}
}
