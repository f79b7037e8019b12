package jet

import (
	"context"
	"errors"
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
