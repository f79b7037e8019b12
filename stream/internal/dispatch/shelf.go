package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// A shelf is the [Shelf] of a place, in a key-value bucket.
type shelf struct {
	places Places
	key    string
	// before has the keys whose state this one starts with: the first that has any.
	before []string
	// bucket is nil until it is needed, and after a failure.
	bucket jetstream.KeyValue
}

// inherit stores a copy of the predecessor's state.
func (s *shelf) inherit(ctx context.Context) error {
	data, revision, err := s.Load(ctx)
	if err == nil && revision == 0 && data != nil {
		_, err = s.Save(ctx, data, 0)
	}
	return err
}

// savedAt returns when the place's own state was last stored, or zero if that is not known.
func (s *shelf) savedAt(ctx context.Context) (at time.Time) {
	_ = s.use(ctx, func(ctx context.Context) error { // the keeper tells of a shelf that fails
		entry, err := s.bucket.Get(ctx, s.key)
		if err == nil {
			at = entry.Created()
		}
		return err
	})
	return at
}

func (s *shelf) Load(ctx context.Context) (data []byte, revision uint64, err error) {
	err = s.use(ctx, func(ctx context.Context) error {
		entry, err := s.bucket.Get(ctx, s.key)
		if err == nil {
			revision = entry.Revision()
		}
		for _, key := range s.before {
			if errors.Is(err, jetstream.ErrKeyNotFound) {
				entry, err = s.bucket.Get(ctx, key)
			}
		}
		if err == nil {
			data = entry.Value()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return err
		}
		return nil
	})
	return data, revision, err
}

func (s *shelf) Save(ctx context.Context, data []byte, revision uint64) (next uint64, err error) {
	err = s.use(ctx, func(ctx context.Context) (err error) {
		if revision == 0 {
			next, err = s.bucket.Create(ctx, s.key, data)
		} else {
			next, err = s.bucket.Update(ctx, s.key, data, revision)
		}
		return err
	})
	if errors.Is(err, jetstream.ErrKeyExists) {
		return 0, ErrOvertaken
	}
	return next, err
}

func (s *shelf) use(ctx context.Context, work func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	if s.bucket == nil {
		config := jetstream.KeyValueConfig{Bucket: stateBucket, Description: "what oddcam's notifiers have yet to send"}
		s.bucket, err = connect.OpenKeyValue(ctx, s.places.JetStream, config, stateBytes)
	}
	if err == nil {
		err = work(ctx)
	}
	if err != nil {
		s.bucket = nil
	}
	return err
}
