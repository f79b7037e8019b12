package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// These say why an action was not done.
var (
	ErrNoEvent  = errors.New("the event is not found: it may no longer be kept")
	ErrOpen     = errors.New("the event is still going on: try again once it has ended")
	ErrExpired  = errors.New("its pictures and its clip have expired")
	ErrKeptFull = errors.New("kept events fill their room: stop keeping or delete some, or raise evidence.max_mib")
)

// mendingTime is how long a store may take to work again, once its disk has room.
const mendingTime = 12 * time.Second

// persist tries again for a while, for as long as JetStream does not answer.
func persist(ctx context.Context, try func() error) error {
	for began := time.Now(); ; _ = async.Sleep(ctx, time.Second) {
		err := try()
		if !errors.Is(err, context.DeadlineExceeded) && !connect.IsUnanswered(err) {
			return err
		} else if ctx.Err() != nil || time.Since(began) >= mendingTime {
			return fmt.Errorf("the store does not answer: %w", err)
		}
	}
}

// Find returns an event as it stands now.
func (h *History) Find(ctx context.Context, id string) (inbox.Event, error) {
	timeline, err := h.Timeline(ctx)
	if err != nil {
		return inbox.Event{}, err
	} else if e, ok := timeline.Find(id); ok {
		return e, nil
	}
	return inbox.Event{}, ErrNoEvent
}

// change does something to an event, while the process does nothing else to any. A caller who leaves does not cut it
// short.
func (h *History) change(ctx context.Context, id string, do func(context.Context, inbox.Event) error) error {
	ctx = context.WithoutCancel(ctx)
	h.changing.Lock()
	defer h.changing.Unlock()
	return persist(ctx, func() error {
		e, err := h.Find(ctx, id)
		if err != nil {
			return err
		}
		return do(ctx, e)
	})
}

// Keep copies an event and its evidence to where no limit removes them.
func (h *History) Keep(ctx context.Context, id string) error {
	return h.change(ctx, id, func(ctx context.Context, e inbox.Event) error {
		if _, err := h.copy(ctx, e); err != nil {
			return fmt.Errorf("nothing was kept: %w", err)
		}
		return h.note(ctx, inbox.Kept, e.Camera, id)
	})
}

// copy shelves what is left of an event, and reports whether that is all of it.
func (h *History) copy(ctx context.Context, e inbox.Event) (isWhole bool, _ error) {
	attached, err := h.loadAny(ctx, e)
	if err != nil {
		return false, err
	}
	// Released copies wait for a day, in as much room again.
	room := h.Retention.bytes() - attached.Size()
	if wanted, all := h.timeline.KeptBytes(e.EventID); wanted > room || all > room+h.Retention.bytes() {
		return false, ErrKeptFull
	}
	isMissing := func(p part) bool { return *p.name != "" && len(*p.data) == 0 }
	e.Kept = true
	return !slices.ContainsFunc(parts(&e.Evidence, &attached), isMissing), h.shelve(ctx, keptPlace(e.EventID), e, attached)
}

// loadAny is Load, which fails if the event had something to look at, and has that no more.
func (h *History) loadAny(ctx context.Context, e inbox.Event) (alert.Attachments, error) {
	attached, err := h.Load(ctx, e.Evidence)
	if err == nil && attached.Size() == int64(len(attached.Example)) && e.Evidence.Snapshot+e.Evidence.Clip != "" {
		err = ErrExpired
	}
	return attached, err
}

// Release undoes [History.Keep]. The copy stays for [inbox.Grace], so that Keep can undo this in turn.
func (h *History) Release(ctx context.Context, id string) error {
	return h.change(ctx, id, func(ctx context.Context, e inbox.Event) error {
		if !e.Kept {
			return nil
		}
		return h.note(ctx, inbox.Released, e.Camera, id)
	})
}

// Export returns an event with all that is left of its evidence.
func (h *History) Export(ctx context.Context, id string) (event inbox.Event, attached alert.Attachments, err error) {
	err = h.change(ctx, id, func(ctx context.Context, e inbox.Event) (err error) {
		event = e
		attached, err = h.loadAny(ctx, e)
		return err
	})
	return event, attached, err
}

// Delete takes an event off every list, and erases its evidence. The stream of alerts still has its messages.
// It is refused while another server with a copy is out of reach, so that nobody takes pictures for gone that are not.
func (h *History) Delete(ctx context.Context, id string) error {
	return h.change(ctx, id, func(ctx context.Context, e inbox.Event) error {
		if e.EndedAt.IsZero() {
			return ErrOpen
		}
		if h.Forwarded != nil {
			if err := h.Forwarded.Reachable(); err != nil {
				return fmt.Errorf("nothing was deleted, since the server that has a copy is out of reach: %w", err)
			}
		}
		if err := h.note(ctx, inbox.Deleted, e.Camera, id); err != nil {
			return err
		}
		if err := h.erase(ctx, e.Camera, id); err != nil { // not wrapped, since the event is not there for another try
			return errors.New("it is deleted, but its pictures will be erased only once this has passed: " + err.Error())
		}
		return nil
	})
}

func (h *History) erase(ctx context.Context, camera, id string) error {
	var places []string
	for _, c := range h.timeline.Copies(func(c *inbox.Copy) bool { return c.EventID == id }) {
		places = append(places, c.Place)
	}
	buckets, err := h.buckets(ctx)
	err = errors.Join(err, h.empty(ctx, places))
	for _, bucket := range buckets {
		err = errors.Join(err, h.tolerate(Erase(ctx, h.js, bucket, camera, id)))
	}
	if err == nil && h.Forwarded != nil { // last, or it could be sent there again
		err = h.tolerate(h.Forwarded.Erase(ctx, camera, id))
	}
	if err != nil {
		return err
	}
	return h.note(ctx, inbox.Erased, camera, id)
}

// buckets names those that may have evidence.
func (h *History) buckets(ctx context.Context) (names []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	all := h.js.ObjectStoreNames(ctx)
	for name := range all.Name() {
		if strings.HasPrefix(name, EvidenceBucket) {
			names = append(names, name)
		}
	}
	return names, all.Error()
}

// Erase removes and overwrites all of an event's objects in a bucket, with those that better ones have replaced.
func Erase(ctx context.Context, js jetstream.JetStream, name, camera, eventID string) error {
	bucket, err := connect.FindBucket(ctx, js, name)
	if isAbsence(err) {
		return nil
	} else if err != nil {
		return err
	}
	bucket.Erases = true
	objects, err := bucket.Names(ctx, folder(camera, eventID))
	for _, object := range objects {
		if err == nil || errors.Is(err, connect.ErrNotErased) {
			err = cmp.Or(bucket.Remove(ctx, object, false), err)
		}
	}
	return err
}

// tolerate takes a removal for done, if it is all that the server allows.
func (h *History) tolerate(err error) error {
	if !errors.Is(err, connect.ErrNotErased) {
		return err
	}
	h.Reporter.Warn("evidence is removed, but may stay in a server's files: allow $JS.API.STREAM.MSG.DELETE", "error", err)
	return nil
}
