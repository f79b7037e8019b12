package service

import (
	"context"
	"sync"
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
	// shelfPeriod is how often the history is tended.
	shelfPeriod = 10 * time.Second
)

// An archivist stores what is no alert, and so must hold none up: near misses, and the examples that
// outlast an event's pictures. It also tends the history.
type archivist struct {
	*history.History
	reporter             fault.Reporter
	nearMisses, examples chan alert.Message
	// latest has the example of each open event, by its ID.
	latest sync.Map
}

func (s *Service) startArchivist() {
	s.archivist = &archivist{
		History: s.broker.History, reporter: s.reporter,
		nearMisses: make(chan alert.Message, waitingNearMisses), examples: make(chan alert.Message, waitingExamples),
	}
	s.background(s.archivist.run)
}

// Take implements [record.NearMisses].
func (a *archivist) Take(m alert.Message) { a.queue(a.nearMisses, m, "near_misses") }

// see takes an event's last example from its messages, on their way out.
func (a *archivist) see(m alert.Message) {
	if m.Attached.Example != nil {
		a.latest.Store(m.Anomaly.EventID, m.Attached.Example)
	}
	if m.Type != alert.AnomalyEnded {
		return
	}
	if example, ok := a.latest.LoadAndDelete(m.Anomaly.EventID); ok {
		m.Attached = alert.Attachments{Example: example.([]byte)}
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
	untended := a.reporter.Track(fault.Kind{
		Began: "the stored events cannot be put in order", Ended: "the stored events are in order again",
	})
	tend := func() {
		if err := a.Tend(ctx); ctx.Err() == nil {
			untended.Report(err)
		}
	}
	tend()
	for tick := time.Tick(shelfPeriod); ctx.Err() == nil; {
		select {
		case m := <-a.nearMisses:
			a.store(ctx, m, "near_misses", a.AddNearMiss)
		case m := <-a.examples:
			a.store(ctx, m, "examples", a.AddExample)
		case <-tick:
			tend()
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
