package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A leaseKey is NAME.CAPACITY.NONCE, and belongs to one run of one worker. It has
// all that the others need, so one listing of keys shows them the whole fleet.
type leaseKey string

func newLeaseKey(name string, capacity int) leaseKey {
	return leaseKey(fmt.Sprintf("%s.%d.%.8s", name, capacity, rand.Text()))
}

func (k leaseKey) parts() (name string, capacity int) {
	name, rest, _ := strings.Cut(string(k), ".")
	number, _, _ := strings.Cut(rest, ".")
	capacity, _ = strconv.Atoi(number)
	return name, max(0, min(capacity, MaxCapacity))
}

type leases struct{ bucket }

const leaseSubject = "$KV." + leasesBucket + "."

// list asks for the keys, since a watch would bring every worker each renewal of
// every other, and would not tell of expiries.
func (l leases) list(ctx context.Context) (keys []leaseKey, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	info, err := l.stream.Info(ctx, jetstream.WithSubjectFilter(leaseSubject+">"))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		keys = append(keys, leaseKey(strings.TrimPrefix(subject, leaseSubject)))
	}
	return keys, nil
}

// proveGone returns nil only if a lease has expired. A listing may come from a
// server that lags, but a write which needs the key to be absent is agreed by a quorum.
func (l leases) proveGone(ctx context.Context, key leaseKey) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	revision, err := l.Update(ctx, string(key), nil, 0)
	if errors.Is(err, jetstream.ErrInvalidKey) {
		return nil // no worker wrote that claim
	} else if err != nil {
		return err
	}
	return l.erase(ctx, key, revision)
}

// erase removes a key, unless it has been written since a revision. A deletion
// would leave a marker, which a listing cannot tell from a lease.
func (l leases) erase(ctx context.Context, key leaseKey, revision uint64) error {
	return l.stream.Purge(ctx, jetstream.WithPurgeSubject(leaseSubject+string(key)),
		jetstream.WithPurgeSequence(revision+1))
}

// A lease is a worker's own. One goroutine renews it, and any may ask for its term.
type lease struct {
	key             leaseKey
	revision, terms uint64
	held            atomic.Pointer[holding]
}

// A holding is how a lease stands. Throughout a term, its key has never been absent.
type holding struct {
	term  uint64
	until time.Time
}

// term returns the term of which the lease is certain now, or 0.
func (l *lease) term() uint64 {
	if h := l.held.Load(); h != nil && time.Now().Before(h.until) {
		return h.term
	}
	return 0
}

func (l *lease) renew(ctx context.Context, in leases) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	until, last := time.Now().Add(leaseTrust), l.held.Load()
	if last != nil {
		revision, err := in.Update(ctx, string(l.key), nil, l.revision)
		if err == nil {
			l.revision = revision
			l.held.Store(&holding{last.term, until})
		}
		if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return err
		}
		l.held.Store(nil)
	}
	revision, err := in.Put(ctx, string(l.key), nil)
	if err == nil {
		l.revision, l.terms = revision, l.terms+1
		l.held.Store(&holding{l.terms, until})
	}
	return err
}
