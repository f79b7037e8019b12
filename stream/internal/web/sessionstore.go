package web

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

const (
	sessionsBucket = "ODDCAM_SESSIONS"
	// storedSession is a session's value. Its key and its age say the rest.
	storedSession = `{"version":1}`
	// maxSessions bounds those in memory, and sessionsBytes those in the bucket.
	maxSessions   = 1024
	sessionsBytes = 4 << 20
	// lookupTimeout is short, since every request may wait that long while JetStream is away.
	lookupTimeout = 500 * time.Millisecond
	changeTimeout = 3 * time.Second
)

// A sessionStore keeps the open sessions in JetStream, so that they outlast a restart and
// hold on every worker of a fleet. The page is needed most when JetStream is away, so the
// store then goes by what it last knew.
type sessionStore struct {
	js jetstream.JetStream

	mu    sync.Mutex
	known map[string]knownSession
}

type knownSession struct {
	began time.Time
	// unstored says that the bucket never took it.
	unstored bool
}

func newSessionStore(js jetstream.JetStream) *sessionStore {
	return &sessionStore{js: js, known: map[string]knownSession{}}
}

func (s *sessionStore) add(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	bucket, err := connect.OpenKeyValue(ctx, s.js, jetstream.KeyValueConfig{
		Bucket: sessionsBucket, Description: "Who is signed in to oddcam's page", TTL: sessionLife, MaxBytes: sessionsBytes,
	}, sessionsBytes)
	if err == nil {
		_, err = bucket.PutString(ctx, name, storedSession)
	}
	s.remember(name, knownSession{began: time.Now(), unstored: err != nil})
}

// has returns an error only if the bucket cannot be read, and the session is not known otherwise.
func (s *sessionStore) has(ctx context.Context, name string) (bool, error) {
	session := s.recall(name)
	if !session.unstored {
		began, err := s.lookUp(ctx, name)
		if err != nil && session.began.IsZero() {
			return false, err
		} else if err == nil {
			session.began = began
			s.remember(name, session)
		}
	}
	return time.Since(session.began) < sessionLife, nil
}

func (s *sessionStore) remove(ctx context.Context, name string) error {
	if !s.recall(name).unstored {
		began, err := s.lookUp(ctx, name)
		if err == nil && !began.IsZero() {
			err = s.purge(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	s.remember(name, knownSession{})
	return nil
}

func (s *sessionStore) purge(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	bucket, err := s.js.KeyValue(ctx, sessionsBucket)
	if err != nil {
		return err
	}
	return bucket.Purge(ctx, name)
}

// lookUp returns when a session began, or zero if the bucket does not have it.
func (s *sessionStore) lookUp(ctx context.Context, name string) (began time.Time, _ error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var entry jetstream.KeyValueEntry
	bucket, err := s.js.KeyValue(ctx, sessionsBucket)
	if err == nil {
		entry, err = bucket.Get(ctx, name)
	}
	switch {
	case err == nil:
		return entry.Created(), nil
	case errors.Is(err, jetstream.ErrKeyNotFound), errors.Is(err, jetstream.ErrBucketNotFound):
		return time.Time{}, nil
	}
	return time.Time{}, err
}

func (s *sessionStore) recall(name string) knownSession {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.known[name]
}

// remember notes a session, or forgets one that never began. The oldest makes room.
func (s *sessionStore) remember(name string, session knownSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.known, name)
	if session.began.IsZero() {
		return
	}
	if len(s.known) == maxSessions {
		byAge := func(a, b string) int { return s.known[a].began.Compare(s.known[b].began) }
		delete(s.known, slices.MinFunc(slices.Collect(maps.Keys(s.known)), byAge))
	}
	s.known[name] = session
}
