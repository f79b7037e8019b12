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

// A shift brings a worker's cameras into line with the buckets, round by round.
type shift struct {
	*Worker
	fleet   *Fleet
	watch   func(context.Context, *Tenure)
	tenures map[string]*Tenure
	running sync.WaitGroup
	// vacated is signalled when a camera has stopped on request.
	vacated chan struct{}

	// From steady until lastRound, the lease has had this term, and no round has
	// failed or come late.
	term              uint64
	steady, lastRound time.Time
	// withinQuota is when the worker last had no camera too many.
	withinQuota time.Time
}

func newShift(w *Worker, f *Fleet, watch func(context.Context, *Tenure)) *shift {
	return &shift{Worker: w, fleet: f, watch: watch, tenures: map[string]*Tenure{}, vacated: make(chan struct{}, 1)}
}

func (s *shift) round(ctx context.Context) error {
	term := s.lease.term()
	v, err := s.fleet.look(ctx)
	now := time.Now()
	if _, listed := v.held[s.lease.key]; !listed || term == 0 || term != s.term || now.Sub(s.lastRound) > settling {
		s.steady = now
	}
	if s.term, s.lastRound = term, now; err != nil {
		return err
	}
	s.seen.Store(&v)
	if s.review(); term == 0 {
		return nil
	}

	own := v.held[s.lease.key]
	quota, toClaim := v.share(s.lease.key)
	settled := now.Sub(s.steady) >= settling
	if len(own) <= quota || !settled {
		s.withinQuota = now
	} else if now.Sub(s.withinQuota) >= settling-period {
		own = s.withoutSurplus(own, len(own)-quota)
	}
	if err := s.keepOnly(ctx, own); err != nil || !settled {
		return err
	}
	return s.takeOver(ctx, toClaim)
}

// review clears away the tenures that are over, and ends those that should be.
func (s *shift) review() {
	for camera, t := range s.tenures {
		switch claim := s.fleet.claims.entries[camera]; {
		case t.over.Load():
			delete(s.tenures, camera)
		case claim.revision > t.claimed && leaseKey(claim.value) != s.lease.key && t.permit.Err() == nil:
			name, _ := leaseKey(claim.value).parts()
			s.log.Warn("another worker has taken a camera", "camera", camera, "by", name)
			t.revoke()
		case s.fleet.cameras.entries[camera].revision != t.defined:
			t.windUp()
		}
	}
}

// withoutSurplus leaves out n cameras: first those that have stopped, or are stopping.
func (s *shift) withoutSurplus(cameras []string, n int) []string {
	running := func(camera string) int {
		if t := s.tenures[camera]; t != nil && t.watching.Err() == nil {
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(cameras), func(a, b string) int { return cmp.Compare(running(a), running(b)) })[n:]
}

// keepOnly goes through the worker's claims. It has the given cameras running,
// and releases each other once that has stopped.
func (s *shift) keepOnly(ctx context.Context, cameras []string) (err error) {
	for camera, claim := range s.fleet.claims.entries {
		if leaseKey(claim.value) != s.lease.key {
			continue
		}
		t, keep := s.tenures[camera], slices.Contains(cameras, camera)
		if t != nil && !keep {
			t.windUp()
		}
		switch {
		case t == nil && !keep:
			_, err = s.writeClaim(ctx, camera, "")
		case t == nil || t.term.Load() != s.term:
			err = s.claim(ctx, camera)
		}
		if failed(err) {
			return err
		}
	}
	return nil
}

// failed is false for a race that was lost, which the next round will show.
func failed(err error) bool { return err != nil && !errors.Is(err, jetstream.ErrKeyRevisionMismatch) }

func (s *shift) takeOver(ctx context.Context, cameras []string) error {
	proofs := map[leaseKey]error{"": nil}
	for _, camera := range cameras {
		last := leaseKey(s.fleet.claims.value(camera))
		err, asked := proofs[last]
		if !asked {
			err = s.fleet.leases.proveGone(ctx, last)
			proofs[last] = err
		}
		if err == nil && s.tenures[camera] == nil {
			err = s.claim(ctx, camera)
		}
		if failed(err) {
			return err
		}
	}
	return nil
}

func (s *shift) writeClaim(ctx context.Context, camera string, key leaseKey) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return s.fleet.claims.Update(ctx, camera, []byte(key), s.fleet.claims.entries[camera].revision)
}

// claim hangs a camera on the lease's present term, and starts it unless it runs.
func (s *shift) claim(ctx context.Context, camera string) error {
	revision, err := s.writeClaim(ctx, camera, s.lease.key)
	if err != nil {
		return err
	}
	if t := s.tenures[camera]; t != nil {
		t.claimed = revision
		t.term.Store(s.term)
		return nil
	}
	definition := s.fleet.cameras.entries[camera]
	t := &Tenure{
		Camera: camera, Definition: []byte(definition.value),
		lease: &s.lease, state: s.fleet.state, defined: definition.revision, claimed: revision,
	}
	t.term.Store(s.term)
	t.permit, t.revoke = context.WithCancel(context.Background())
	t.watching, t.stop = context.WithCancel(t.permit)
	s.tenures[camera] = t
	s.running.Go(func() {
		s.watch(t.watching, t)
		asked := t.watching.Err() != nil
		t.revoke()
		if t.over.Store(true); asked {
			select {
			case s.vacated <- struct{}{}:
			default:
			}
		}
	})
	return nil
}

// end stops every camera. Their claims lapse with the lease.
func (s *shift) end() {
	for _, t := range s.tenures {
		t.windUp()
	}
	s.running.Wait()
}
