package jet

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// sweepTimeout bounds a sweep, which lists every object.
const sweepTimeout = 30 * time.Second

// AbandonedAfter is an age that the chunks of a write in progress do not reach.
const AbandonedAfter = 10 * time.Minute

// Sweep removes the markers of deleted objects, and the chunks of writes that were cut off
// at least minAge ago. It returns the objects that remain.
func (b *Bucket) Sweep(ctx context.Context, minAge time.Duration) ([]*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	stream, err := b.js.Stream(ctx, "OBJ_"+b.name) // a handle of its own, since Info changes one
	if err != nil {
		return nil, err
	}
	// The chunks are listed first, so that each whole object among them has its description.
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(b.chunkSubject(">")))
	if err != nil {
		return nil, err
	}
	listed, err := b.List(ctx, jetstream.ListObjectsShowDeleted())
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
		return nil, err
	}

	var objects []*jetstream.ObjectInfo
	unowned := info.State.Subjects
	descriptions := int(info.State.NumSubjects) - len(unowned)
	for _, object := range listed {
		if object.Deleted {
			err = b.removeMarker(ctx, object.Name)
			if err != nil {
				return nil, err
			}
			continue
		}
		objects = append(objects, object)
		delete(unowned, b.chunkSubject(object.NUID))
	}
	if len(listed) < descriptions {
		return objects, nil // a short list would make whole objects look cut off
	}
	for subject := range unowned {
		last, err := b.stream.GetLastMsgForSubject(ctx, subject)
		if err == nil && time.Since(last.Time) >= minAge {
			err = b.purge(ctx, subject)
		}
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, err
		}
	}
	return objects, nil
}

// removeMarker removes the marker of a deleted object, but no object written since.
func (b *Bucket) removeMarker(ctx context.Context, name string) error {
	subject := b.descriptionSubject(name)
	marker, err := b.stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := b.Info(ctx, name); !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	return b.stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(marker.Sequence+1))
}

// Shrink removes what is oldest until the bucket holds at most so many bytes. Unlike a listing
// it needs no consumer, which a hub cannot let its sites create: one can deliver to any subject.
func (b *Bucket) Shrink(ctx context.Context, size int64) error {
	for {
		used, _, err := b.Usage(ctx)
		if err != nil || used <= size {
			return err
		}
		if removed, err := b.removeOldest(ctx); !removed {
			return err
		}
	}
}

// RemoveFolder removes the objects whose names have a prefix. Like Shrink, it needs no consumer.
func (b *Bucket) RemoveFolder(ctx context.Context, prefix string) error {
	stream, err := b.js.Stream(ctx, "OBJ_"+b.name)
	if err != nil {
		return err
	}
	descriptions := b.descriptionSubject("")
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(descriptions+">"))
	if err != nil {
		return err
	}
	for subject := range info.State.Subjects {
		name, _ := base64.URLEncoding.DecodeString(strings.TrimPrefix(subject, descriptions))
		if !strings.HasPrefix(string(name), prefix) {
			continue
		}
		object, err := b.Info(ctx, string(name))
		if err == nil {
			err = b.Remove(ctx, object)
		}
		if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
			return err
		}
	}
	return nil
}

// RemoveBefore removes the objects that were stored before a time.
func (b *Bucket) RemoveBefore(ctx context.Context, before time.Time) error {
	for {
		oldest, err := b.first(ctx, "$O."+b.name+".M.>")
		if oldest == nil || !oldest.Time.Before(before) {
			return err
		}
		if removed, err := b.removeOldest(ctx); !removed {
			return err
		}
	}
}

// removeOldest removes an object, or the chunks of a write that was cut off before it.
func (b *Bucket) removeOldest(ctx context.Context) (removed bool, _ error) {
	description, err := b.first(ctx, "$O."+b.name+".M.>")
	if err != nil {
		return false, err
	}
	chunk, err := b.first(ctx, b.chunkSubject(">"))
	if err != nil {
		return false, err
	}
	described := time.Now()
	if description != nil {
		described = description.Time
	}
	switch {
	case chunk != nil && described.Sub(chunk.Time) >= AbandonedAfter:
		err = b.purge(ctx, chunk.Subject)
	case description != nil:
		err = b.purge(ctx, description.Subject)
		var object jetstream.ObjectInfo
		if err == nil && json.Unmarshal(description.Data, &object) == nil && object.NUID != "" {
			err = b.purge(ctx, b.chunkSubject(object.NUID))
		}
	default:
		return false, nil
	}
	return err == nil, err
}

// first returns the oldest message on some subjects, or nil.
func (b *Bucket) first(ctx context.Context, subjects string) (*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	msg, err := b.stream.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(subjects))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return msg, err
}
