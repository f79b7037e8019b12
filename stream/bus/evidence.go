package bus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/trouble"
)

// EvidenceBucket is the Object Store bucket that evidence goes to.
const EvidenceBucket = "ODDCAM_EVIDENCE"

// ErrNoObject means that an object was never stored, or has outlived its retention.
var ErrNoObject = errors.New("no such evidence: it may have expired")

// A locker puts evidence into a server's bucket.
type locker struct {
	retention Retention
	// patience bounds the storing of one object. The rest after a failure keeps a
	// broken store, which fails slowly, from delaying every alert.
	patience, rest time.Duration
	trouble        trouble.Log
	failed         time.Time

	mu sync.Mutex
	// named holds what has been stored for each open event.
	named map[string]alert.Evidence
}

func newLocker(log *slog.Logger, patience, rest time.Duration) locker {
	return locker{
		named: map[string]alert.Evidence{}, patience: patience, rest: rest,
		trouble: trouble.New(log, "evidence cannot be stored: alerts go without it", "evidence is stored again"),
	}
}

func (l *locker) resting() bool { return time.Since(l.failed) < l.rest }

func (l *locker) report(err error) {
	if l.trouble.Report(err); err != nil {
		l.failed = time.Now()
	}
}

// Fetch returns an object that a message has named.
func (c *Client) Fetch(ctx context.Context, bucket, name string) ([]byte, error) {
	if name == "" {
		return nil, ErrNoObject
	}
	ctx, cancel := context.WithTimeout(ctx, objectTimeout)
	defer cancel()
	store, err := c.js.ObjectStore(ctx, bucket)
	var data []byte
	if err == nil {
		data, err = store.GetBytes(ctx, name)
	}
	if errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) {
		err = ErrNoObject
	}
	return data, err
}

// Attach stores what is attached to a message, and returns the message with the
// names of all its event's evidence that can be fetched. A failure is logged, and
// costs only that evidence.
func (c *Client) Attach(ctx context.Context, m alert.Message) alert.Message {
	if m.Anomaly == nil {
		return m
	}
	l, a := &c.locker, *m.Anomaly
	l.mu.Lock()
	defer l.mu.Unlock()
	e := cmp.Or(l.named[a.EventID], a.Evidence)
	store := func(name *string, data []byte, pattern string) {
		if len(data) > 0 && !l.resting() {
			// Better evidence gets a new name, since the last may be in mid-fetch.
			fresh := a.Camera + "/" + a.EventID + "/" + fmt.Sprintf(pattern, crc32.ChecksumIEEE(data))
			err := c.put(ctx, fresh, data)
			if l.report(err); err == nil {
				*name = fresh
				return
			}
		}
		if *name != "" && (l.resting() || !c.holds(ctx, *name)) {
			*name = ""
		}
	}
	store(&e.Example, m.Attached.Example, "example-%08x")
	store(&e.Clip, m.Attached.Clip, "clip-%08x.mp4")
	store(&e.Snapshot, m.Attached.Snapshot, "snapshot-%08x.jpg")

	a.Evidence = inBucket(e)
	if l.named[a.EventID] = a.Evidence; m.Type == alert.AnomalyEnded {
		delete(l.named, a.EventID)
	}
	m.Anomaly, m.Attached = &a, alert.Attachments{}
	return m
}

// inBucket names the bucket if, and only if, there are objects.
func inBucket(e alert.Evidence) alert.Evidence {
	if e.Bucket = ""; e != (alert.Evidence{}) {
		e.Bucket = EvidenceBucket
	}
	return e
}

// copyEvidence brings objects over from another server, and returns the names of
// those that are here now. The error is that of any which could not be stored.
func (c *Client) copyEvidence(ctx context.Context, from *Client, e alert.Evidence) (_ alert.Evidence, err error) {
	for _, name := range []*string{&e.Example, &e.Clip, &e.Snapshot} {
		if *name == "" {
			continue
		}
		if err == nil && c.holds(ctx, *name) {
			continue
		}
		data, expired := from.Fetch(ctx, EvidenceBucket, *name)
		if err == nil && expired == nil {
			err = c.put(ctx, *name, data)
		}
		if err != nil || expired != nil {
			*name = ""
		}
	}
	return inBucket(e), err
}

func (c *Client) holds(ctx context.Context, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	store, err := c.js.ObjectStore(ctx, EvidenceBucket)
	if err == nil {
		_, err = store.GetInfo(ctx, name)
	}
	return err == nil
}

// findBucket creates the bucket if there is none, and changes none that exists.
func (c *Client) findBucket(ctx context.Context) (jetstream.ObjectStore, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	store, err := c.js.ObjectStore(ctx, EvidenceBucket)
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return store, err
	}
	return create(c, func(replicas int) (jetstream.ObjectStore, error) {
		config := c.locker.retention.bucket()
		config.Replicas = replicas
		return c.js.CreateObjectStore(ctx, config)
	})
}

func (c *Client) put(ctx context.Context, name string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, c.locker.patience)
	defer cancel()
	store, err := c.findBucket(ctx)
	if err != nil {
		return err
	}
	if err := makeRoom(ctx, store, int64(len(data)), c.locker.retention.bucket().MaxBytes); err != nil {
		return err
	}
	meta := jetstream.ObjectMeta{Name: name, Headers: nats.Header{"Content-Type": {alert.MediaType(name)}}}
	_, err = store.Put(ctx, meta, bytes.NewReader(data))
	return err
}
