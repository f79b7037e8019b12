package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A mirror is a copy of a bucket, which a watch keeps up.
type mirror struct {
	bucket
	created time.Time
	entries map[string]entry

	watcher jetstream.KeyWatcher
	stop    context.CancelFunc
	// loaded says that the watch has delivered what was there when it began.
	loaded bool
	// seen is the bucket's revision that entries stand at.
	seen uint64
}

// An entry's value is empty if its key has been deleted.
type entry struct {
	value    string
	revision uint64
}

func (m *mirror) value(key string) string { return m.entries[key].value }

// refresh waits until the copy has all that the bucket has now. A watch dies
// silently with its server, so one that falls silent first is started again.
func (m *mirror) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*requestTimeout)
	defer cancel()
	asking, asked := context.WithTimeout(ctx, requestTimeout)
	defer asked()
	info, err := m.stream.Info(asking)
	if err != nil {
		return err
	}
	m.created = cmp.Or(m.created, info.Created)
	if !info.Created.Equal(m.created) {
		return fmt.Errorf("it was made anew, so its revisions mean nothing: %w", jetstream.ErrStreamNotFound)
	}
	if latest := info.State.LastSeq; m.watcher == nil || latest < m.seen || m.catchUp(ctx, latest) != nil {
		if err := m.watch(ctx); err != nil {
			return err
		}
		// The latest revision may have been purged, and then never comes.
		m.seen = latest
		return m.catchUp(ctx, latest)
	}
	return nil
}

func (m *mirror) watch(ctx context.Context) (err error) {
	m.unwatch()
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer time.AfterFunc(requestTimeout, stop).Stop()
	if m.watcher, err = m.WatchAll(watching); err != nil {
		stop()
		return err
	}
	m.entries = map[string]entry{}
	m.stop = stop
	m.loaded = false
	return nil
}

var errWatchStalled = errors.New("the watch of a bucket has stalled")

func (m *mirror) catchUp(ctx context.Context, revision uint64) error {
	for !m.loaded || m.seen < revision {
		select {
		case e, open := <-m.watcher.Updates():
			switch {
			case !open:
				m.unwatch()
				return errWatchStalled
			case e == nil:
				m.loaded = true
			default:
				m.entries[e.Key()], m.seen = entry{string(e.Value()), e.Revision()}, max(m.seen, e.Revision())
			}
		case <-time.After(requestTimeout / 2):
			m.unwatch()
			return errWatchStalled
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (m *mirror) unwatch() {
	if m.watcher == nil {
		return
	}
	m.stop()
	go func(updates <-chan jetstream.KeyValueEntry) {
		for range updates { //nolint:revive // the watch cannot end while it waits to deliver
		}
	}(m.watcher.Updates())
	m.watcher = nil
}
