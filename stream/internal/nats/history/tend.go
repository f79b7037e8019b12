package history

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// Tend makes the stores agree with the notes and the limits. Call it every few seconds.
func (h *History) Tend(ctx context.Context) error {
	h.mended.Do(func() {
		if err := h.mend(ctx); err != nil && ctx.Err() == nil {
			h.Reporter.Warn("the evidence could not be checked", "error", err)
		}
	})
	failure := h.upgrade(ctx, true)
	h.changing.Lock()
	defer h.changing.Unlock()
	if h.readShelf(ctx) != nil {
		return failure // an outage has a fault of its own
	}
	limits := inbox.Limits{
		StoredBefore:   h.stored.cutoff(time.Now(), h.Retention.orDefault().Age),
		ReleasedBefore: h.released.cutoff(time.Now(), inbox.Grace), NearMissBytes: h.Retention.quarter().bytes(),
	}
	chores := h.timeline.Chores(limits)
	failure = errors.Join(failure, h.empty(ctx, chores.Surplus))
	for id, camera := range chores.Unerased {
		failure = errors.Join(failure, h.erase(ctx, camera, id))
	}
	for _, id := range chores.Uncopied {
		failure = errors.Join(failure, h.complete(ctx, id))
	}
	if !h.IsOwn {
		return failure
	}
	bucket, err := connect.FindBucket(ctx, h.js, EvidenceBucket)
	if err != nil {
		return failure // whoever writes to it tells of that
	}
	return errors.Join(failure, bucket.Trim(ctx, limits.StoredBefore, 0))
}

// complete copies a kept event again, once it has ended. What is no longer there to copy is lost.
func (h *History) complete(ctx context.Context, id string) error {
	e, err := h.Find(ctx, id)
	if err == nil && e.EndedAt.IsZero() {
		return nil
	}
	name, isWhole := "event "+id, false
	if err == nil {
		name = fmt.Sprintf("%s's event of %s (%s)", e.Camera, e.Start().Format("2 January 2006, 15:04"), id)
		isWhole, err = h.copy(ctx, e)
	}
	switch {
	case errors.Is(err, ErrNoEvent), errors.Is(err, ErrExpired):
		h.Reporter.Lose("a kept event is lost", name)
		return h.note(ctx, inbox.Released, e.Camera, id)
	case err == nil && !isWhole:
		h.Reporter.Lose("some of a kept event's evidence is lost", name)
	}
	return err
}

// mend removes the objects that have lost a part, and tells of them. On a shared server, those may be being removed.
func (h *History) mend(ctx context.Context) error {
	if !h.IsOwn {
		return nil
	}
	buckets, failure := h.buckets(ctx)
	for _, name := range buckets {
		var torn []string
		bucket, err := connect.FindBucket(ctx, h.js, name)
		if err == nil {
			torn, err = bucket.Sweep(ctx, connect.AbandonedAfter)
		}
		for _, object := range torn {
			err = errors.Join(err, bucket.Remove(ctx, object, name == shelfBucket))
		}
		// A crash in mid-erasure also leaves some.
		err = errors.Join(err, h.readShelf(ctx))
		torn = slices.DeleteFunc(torn, func(object string) bool { return h.timeline.IsDeleted(path.Base(path.Dir(object))) })
		if len(torn) > 0 && name != shelfBucket { // whose kept events are copied again
			h.Reporter.Lose("some evidence is lost", fmt.Sprintf("%d objects of %s, such as %s", len(torn), name, torn[0]))
		}
		failure = errors.Join(failure, err)
	}
	return failure
}
