package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// idleCheck is how often a destination is checked while nothing waits for it, and heldCheck how
// often a camera that it refuses is tried again.
const idleCheck, heldCheck = time.Second, 10 * time.Second

var (
	errFenced  = errors.New("the camera's lease is in doubt")
	errBacklog = errors.New("older alerts go first")
)

// spoolOrBypass makes one attempt to get a message acknowledged. A full disk must not
// silence the cameras, so what the spool cannot take goes straight to the destination.
func (s *Sender) spoolOrBypass(ctx context.Context, m alert.Message) (alert.Message, error) {
	spool := s.options.Spool
	if spool == nil {
		return s.publishDirectly(ctx, m)
	}
	if stored, err := spool.Append(context.WithoutCancel(ctx), m); err == nil {
		wake(s.spooled)
		return stored, nil
	}
	sent, err := s.publishDirectly(ctx, m)
	if err == nil {
		spool.Bypassed(m)
	}
	return sent, err
}

func (s *Sender) publishDirectly(ctx context.Context, m alert.Message) (alert.Message, error) {
	if s.options.Destination == nil {
		return history.WithoutEvidence(m), nil
	}
	s.publishing.Lock()
	defer s.publishing.Unlock()
	_, err := s.check(ctx)
	if err == nil && s.backlog() > 0 {
		return m, errBacklog
	}
	if err == nil {
		m, err = s.publish(ctx, m)
	}
	s.reportOutage(err)
	return m, err
}

// emptySpool forwards the spool's backlog, until none is left and no more will come.
func (s *Sender) emptySpool() {
	for s.ctx.Err() == nil {
		if time.Since(s.releasedAt) >= heldCheck {
			s.releaseHeld()
		}
		if s.backlog() > 0 {
			_ = async.Retry(s.ctx, longestRetry, s.forwardOldest)
			continue
		}
		select {
		case <-s.spooled:
		case <-time.After(idleCheck):
			_ = s.forwardOldest()
		case <-s.drained:
			if s.backlog() == 0 {
				return
			}
		}
	}
}

// forwardOldest makes one attempt at the first of the backlog. With no backlog it only
// checks the destination.
func (s *Sender) forwardOldest() (err error) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	stores, err := s.check(s.ctx)
	if err == nil && s.backlog() == 0 && s.queue.Len() > 0 {
		return nil // only a direct attempt can tell whether the outage is over
	}
	defer func() { s.reportOutage(err) }()
	if err != nil || s.backlog() == 0 {
		return err
	}
	m, err := s.options.Spool.Oldest(s.ctx)
	if errors.Is(err, errNoBacklog) && s.backlog() == 0 {
		return nil
	} else if err != nil {
		return err
	}
	_, err = s.publish(s.ctx, m)
	switch {
	case err == nil:
		s.options.Spool.Advance(stores)
	case errors.Is(err, errCameraRefused):
		s.options.Spool.Hold(m.Camera())
		s.refusal.Report(err)
		return nil
	}
	return err
}

// releaseHeld sends what it can of the cameras that have been refused.
func (s *Sender) releaseHeld() {
	spool := s.options.Spool
	var refusal error
	for camera := range spool.Held() {
		var err error
		for err == nil && spool.Held()[camera] > 0 {
			s.publishing.Lock()
			err = spool.Release(s.ctx, camera, s.publishStored)
			s.publishing.Unlock()
		}
		refusal = errors.Join(refusal, err)
	}
	s.releasedAt = time.Now()
	if s.ctx.Err() == nil {
		s.refusal.Report(refusal)
	}
}

// publishStored publishes a message only if the destination will store it.
func (s *Sender) publishStored(m alert.Message) error {
	stores, err := s.check(s.ctx)
	if !stores {
		return cmp.Or(err, errors.New("the server stores nothing"))
	}
	_, err = s.publish(s.ctx, m)
	return err
}

// check checks the destination. Once that stores messages, those which it could not
// store before go again, ahead of any newer.
func (s *Sender) check(ctx context.Context) (stores bool, _ error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	stores, err := s.options.Destination.Check(ctx)
	if stores && s.options.Spool != nil {
		s.options.Spool.Rewind()
	}
	return stores, err
}

// publish makes one attempt to publish a message, under the fence.
func (s *Sender) publish(ctx context.Context, m alert.Message) (alert.Message, error) {
	if !s.options.Fence.Held() {
		return m, errFenced
	}
	prepared, err := s.options.Destination.Prepare(ctx, m)
	if err != nil {
		return m, err
	}
	// Preparing takes time, in which the lease may have lapsed.
	if !s.options.Fence.Held() {
		return m, errFenced
	}
	return prepared, s.options.Destination.Publish(ctx, prepared)
}

// awaitAttempt returns once any attempt at the destination that is under way has ended.
func (s *Sender) awaitAttempt() {
	s.publishing.Lock()
	defer s.publishing.Unlock()
}

func (s *Sender) backlog() int64 {
	if s.options.Spool == nil {
		return 0
	}
	return s.options.Spool.Backlog()
}

func (s *Sender) reportOutage(err error) {
	if s.ctx.Err() == nil {
		s.outage.Report(err)
	}
}
