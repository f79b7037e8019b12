package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A reconciler brings a worker's cameras into line with the buckets, round by round.
type reconciler struct {
	*Worker
	fleet       *Fleet
	watch       func(context.Context, *Assignment)
	assignments map[string]*Assignment
	running     sync.WaitGroup
	// vacated is signalled when a camera has stopped on request.
	vacated chan struct{}

	// From steady until lastRound, the lease has had this term, and no round has
	// failed or come late.
	term              uint64
	steady, lastRound time.Time
	// withinQuota is when the worker last had no camera too many.
	withinQuota time.Time
}

func newReconciler(w *Worker, f *Fleet, watch func(context.Context, *Assignment)) *reconciler {
	return &reconciler{
		Worker: w, fleet: f, watch: watch, assignments: map[string]*Assignment{}, vacated: make(chan struct{}, 1),
	}
}

func (r *reconciler) round(ctx context.Context) error {
	term := r.lease.term()
	v, err := r.fleet.look(ctx)
	now := time.Now()
	if _, listed := v.held[r.lease.key]; !listed || term == 0 || term != r.term || now.Sub(r.lastRound) > settling {
		r.steady = now
	}
	r.term, r.lastRound = term, now
	if err != nil {
		return err
	}
	r.seen.Store(&v)
	r.review()
	if term == 0 {
		return nil
	}

	own := v.held[r.lease.key]
	quota, toClaim := v.share(r.lease.key)
	settled := now.Sub(r.steady) >= settling
	if len(own) <= quota || !settled {
		r.withinQuota = now
	} else if now.Sub(r.withinQuota) >= settling-period {
		own = r.withoutSurplus(own, len(own)-quota)
	}
	if err := r.keepOnly(ctx, own); err != nil || !settled {
		return err
	}
	return r.takeOver(ctx, toClaim)
}

// review clears away the assignments that are over, and ends those that should be.
func (r *reconciler) review() {
	for camera, a := range r.assignments {
		switch claim := r.fleet.claims.entries[camera]; {
		case a.over.Load():
			delete(r.assignments, camera)
		case claim.revision > a.claimed && leaseKey(claim.value) != r.lease.key && a.permit.Err() == nil:
			name, _ := leaseKey(claim.value).parts()
			r.reporter.Warn("another worker has taken a camera", "camera", camera, "by", name)
			a.revoke()
		case r.fleet.cameras.entries[camera].revision != a.defined:
			a.handOver()
		}
	}
}

// withoutSurplus leaves out n cameras: first those that have stopped, or are stopping.
func (r *reconciler) withoutSurplus(cameras []string, n int) []string {
	running := func(camera string) int {
		if a := r.assignments[camera]; a != nil && a.watching.Err() == nil {
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(cameras), func(a, b string) int {
		return cmp.Compare(running(a), running(b))
	})[n:]
}

// keepOnly goes through the worker's claims. It has the given cameras running,
// and releases each other once that has stopped.
func (r *reconciler) keepOnly(ctx context.Context, cameras []string) (err error) {
	for camera, claim := range r.fleet.claims.entries {
		if leaseKey(claim.value) != r.lease.key {
			continue
		}
		a, keep := r.assignments[camera], slices.Contains(cameras, camera)
		if a != nil && !keep {
			a.handOver()
		}
		switch {
		case a == nil && !keep:
			_, err = r.writeClaim(ctx, camera, "")
		case a == nil || a.term.Load() != r.term:
			err = r.claim(ctx, camera)
		}
		if failed(err) {
			return err
		}
	}
	return nil
}

// failed is false for a race that was lost, which the next round will show.
func failed(err error) bool { return err != nil && !errors.Is(err, jetstream.ErrKeyRevisionMismatch) }

func (r *reconciler) takeOver(ctx context.Context, cameras []string) error {
	proofs := map[leaseKey]error{"": nil}
	for _, camera := range cameras {
		last := leaseKey(r.fleet.claims.value(camera))
		err, asked := proofs[last]
		if !asked {
			err = r.fleet.leases.proveGone(ctx, last)
			proofs[last] = err
		}
		if err == nil && r.assignments[camera] == nil {
			err = r.claim(ctx, camera)
		}
		if failed(err) {
			return err
		}
	}
	return nil
}

func (r *reconciler) writeClaim(ctx context.Context, camera string, key leaseKey) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return r.fleet.claims.Update(ctx, camera, []byte(key), r.fleet.claims.entries[camera].revision)
}

// claim hangs a camera on the lease's present term, and starts it unless it runs.
func (r *reconciler) claim(ctx context.Context, camera string) error {
	revision, err := r.writeClaim(ctx, camera, r.lease.key)
	if err != nil {
		return err
	}
	if a := r.assignments[camera]; a != nil {
		a.claimed = revision
		a.term.Store(r.term)
		return nil
	}
	definition := r.fleet.cameras.entries[camera]
	a := &Assignment{
		Camera: camera, Definition: []byte(definition.value),
		lease: &r.lease, state: r.fleet.state, defined: definition.revision, claimed: revision,
	}
	a.term.Store(r.term)
	a.permit, a.revoke = context.WithCancel(context.Background())
	a.watching, a.stop = context.WithCancel(a.permit)
	r.assignments[camera] = a
	r.running.Go(func() {
		r.watch(a.watching, a)
		asked := a.watching.Err() != nil
		a.revoke()
		a.over.Store(true)
		if asked {
			select {
			case r.vacated <- struct{}{}:
			default:
			}
		}
	})
	return nil
}

// end stops every camera. Their claims lapse with the lease.
func (r *reconciler) end() {
	for _, a := range r.assignments {
		a.handOver()
	}
	r.running.Wait()
}
