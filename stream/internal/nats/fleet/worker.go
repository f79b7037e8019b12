package fleet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

// MaxCapacity is the most cameras that one worker may take.
const MaxCapacity = 1000

// A Worker takes its share of a fleet's cameras.
type Worker struct {
	conn     *nats.Conn
	reporter fault.Reporter
	lease    lease
	seen     atomic.Pointer[view]
}

// NewWorker returns one that has yet to join, and takes at most so many cameras. Its name is
// of letters, digits, _ and -. Log may be nil.
func NewWorker(conn *nats.Conn, name string, capacity int, log *slog.Logger) *Worker {
	w := &Worker{conn: conn, reporter: fault.NewReporter(log)}
	w.lease.key = newLeaseKey(name, capacity)
	w.seen.Store(new(view))
	return w
}

// Leased reports whether the worker holds its lease.
func (w *Worker) Leased() bool { return w.lease.term() != 0 }

// Outage returns why the worker cannot take part in the fleet now, or nil.
func (w *Worker) Outage() error {
	if faults := w.reporter.Present(); len(faults) > 0 {
		return fmt.Errorf("%s: %s", faults[0].Summary, faults[0].Cause)
	}
	return nil
}

// Roster returns the fleet as the worker last saw it.
func (w *Worker) Roster() Roster { return w.seen.Load().roster() }

// Run joins the fleet, and outlasts any outage. When ctx ends it hands its
// cameras over, and returns.
//
// It calls watch, in a goroutine, for each camera that it takes. Watch should run
// until its context ends, and then has a few seconds to save its model and send its last messages.
func (w *Worker) Run(ctx context.Context, watch func(context.Context, *Assignment)) {
	outage := w.reporter.Track(fault.Kind{Began: "the fleet is out of reach", Ended: "the fleet is in reach again"})
	for ctx.Err() == nil {
		f, err := Open(ctx, w.conn)
		if err == nil {
			err = w.serve(ctx, f, watch, outage)
		}
		if ctx.Err() == nil {
			outage.Report(err)
		}
		_ = async.Sleep(ctx, period)
	}
}

// serve works until ctx ends, or the buckets have been lost.
func (w *Worker) serve(
	ctx context.Context, f *Fleet, watch func(context.Context, *Assignment), outage *fault.Tracker,
) (err error) {
	defer f.Close()
	// The lease must last until the cameras have stopped.
	leasing, stopLeasing := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	background.Go(func() { w.keepLease(leasing, f.leases) })
	defer background.Wait()
	defer stopLeasing()
	background.Go(func() { f.state.keepSweeping(leasing) })

	r := newReconciler(w, f, watch)
	defer r.end()
	for tick := time.Tick(period); !errors.Is(err, jetstream.ErrStreamNotFound); {
		err = r.round(ctx)
		if ctx.Err() != nil {
			return nil
		}
		outage.Report(err)
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		case <-r.vacated:
		}
	}
	return err
}

// keepLease renews the lease until ctx ends, and then gives it up.
func (w *Worker) keepLease(ctx context.Context, in leases) {
	failing := w.reporter.Track(fault.Kind{Began: "the lease is not being renewed", Ended: "the lease is renewed again"})
	for ctx.Err() == nil {
		// A renewal that was abandoned could land after the erasure.
		err, next := w.lease.renew(context.WithoutCancel(ctx), in), period
		failing.Report(err)
		if err != nil {
			next = period / 4
		}
		_ = async.Sleep(ctx, next)
	}
	w.lease.held.Store(nil)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if err := in.erase(ctx, w.lease.key, w.lease.revision); err != nil {
		w.reporter.Warn("the lease is left to expire", "error", err)
	}
}
