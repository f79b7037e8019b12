package connect

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// AbandonedAfter is an age that the chunks of a write in progress do not reach.
	AbandonedAfter = 10 * time.Minute
	// blockBytes is the most that a server puts in one file. It removes a file once nothing in that is wanted.
	blockBytes = 8 << 20
)

// ErrNotErased means that an object is gone, but that the server would not overwrite it.
var ErrNotErased = errors.New("the server does not let it be overwritten")

// Remove deletes an object, if there is one. With a marker, those who follow the bucket learn of it.
func (b *Bucket) Remove(ctx context.Context, name string, leavesMarker bool) error {
	object, err := b.Info(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	// The chunks go first, since only the description leads to them.
	unerased := b.drop(ctx, b.chunks(object.NUID))
	if unerased != nil && !errors.Is(unerased, ErrNotErased) {
		return unerased
	}
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	if leavesMarker {
		return cmp.Or(b.Delete(ctx, name), unerased)
	}
	return cmp.Or(b.purge(ctx, jetstream.WithPurgeSubject(b.description(name))), unerased)
}

// Names returns those of the objects that have a prefix. Unlike a listing it needs no consumer, which
// a hub cannot let its sites create: one can deliver to any subject.
func (b *Bucket) Names(ctx context.Context, prefix string) (names []string, _ error) {
	info, err := b.State(ctx, Descriptions(b.name)+">")
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		name, _ := base64.URLEncoding.DecodeString(strings.TrimPrefix(subject, Descriptions(b.name)))
		if strings.HasPrefix(string(name), prefix) {
			names = append(names, string(name))
		}
	}
	return names, nil
}

// Trim removes the oldest objects: all that were stored before a time, and at least so many bytes.
func (b *Bucket) Trim(ctx context.Context, before time.Time, bytes int64) error {
	type surplus struct {
		jetstream.ObjectInfo
		sequence uint64
	}
	var all []surplus
	var freed int64
	err := b.each(ctx, Descriptions(b.name)+">", func(m *jetstream.RawStreamMsg) bool {
		isSurplus, object := freed < bytes || m.Time.Before(before), surplus{sequence: m.Sequence}
		if isSurplus && json.Unmarshal(m.Data, &object.ObjectInfo) == nil {
			all, freed = append(all, object), freed+int64(object.Size)
		}
		return isSurplus
	})
	if err != nil || len(all) == 0 {
		return err
	}
	// Only the last may share a file with what stays, and need erasing.
	for i := len(all) - 1; b.Erases && i >= 0 && freed > 0; i-- {
		if err := b.drop(ctx, b.chunks(all[i].NUID)); err != nil {
			return err
		}
		freed = min(freed, blockBytes) - int64(all[i].Size)
	}
	return b.purge(ctx, jetstream.WithPurgeSequence(all[len(all)-1].sequence+1))
}

// Sweep removes the chunks of writes that were cut off at least minAge ago. It returns the objects that lack some.
func (b *Bucket) Sweep(ctx context.Context, minAge time.Duration) (torn []string, _ error) {
	// The chunks are counted first, so that each whole object among them has its description.
	info, err := b.State(ctx, b.chunks(">"))
	if err != nil {
		return nil, err
	}
	unowned := info.State.Subjects
	err = Read(ctx, b.stream, Descriptions(b.name)+">", 1, func(sequence uint64, data []byte) {
		var object jetstream.ObjectInfo
		_ = json.Unmarshal(data, &object) // a stranger's message owns nothing
		if sequence <= info.State.LastSeq && unowned[b.chunks(object.NUID)] < uint64(object.Chunks) {
			torn = append(torn, object.Name)
		}
		delete(unowned, b.chunks(object.NUID))
	})
	for subject := range unowned {
		var last *jetstream.RawStreamMsg
		if err == nil {
			last, err = b.stream.GetLastMsgForSubject(ctx, subject)
		}
		if err == nil && time.Since(last.Time) >= minAge {
			err = b.drop(ctx, subject)
		}
	}
	return torn, err
}

// drop removes the messages on a subject.
func (b *Bucket) drop(ctx context.Context, subject string) error {
	if !b.Erases {
		return b.purge(ctx, jetstream.WithPurgeSubject(subject))
	}
	var failure error
	err := b.each(ctx, subject, func(m *jetstream.RawStreamMsg) bool {
		failure = b.stream.SecureDeleteMsg(ctx, m.Sequence)
		return failure == nil || errors.Is(failure, jetstream.ErrMsgDeleteUnsuccessful)
	})
	if err != nil || errors.Is(failure, context.DeadlineExceeded) {
		return cmp.Or(err, failure)
	}
	// A refusal may only mean that it had just gone: a JetStream that has been restarted does each request twice.
	if left, err := Next(ctx, b.stream, subject, 1); left == nil {
		return err
	}
	return cmp.Or(b.purge(ctx, jetstream.WithPurgeSubject(subject)), ErrNotErased)
}

func (b *Bucket) purge(ctx context.Context, what jetstream.StreamPurgeOpt) error {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	return b.stream.Purge(ctx, what)
}

// each visits the messages on some subjects, oldest first, for as long as visit returns true.
func (b *Bucket) each(ctx context.Context, subjects string, visit func(*jetstream.RawStreamMsg) bool) error {
	for from := uint64(1); ; {
		m, err := Next(ctx, b.stream, subjects, from)
		if m == nil || !visit(m) {
			return err
		}
		from = m.Sequence + 1
	}
}
