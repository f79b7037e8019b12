package dispatch

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/oddcam/oddcam/stream/internal/async"
)

const (
	// A receiver that is away is tried at most longestPause apart. One that refuses outright, as for a wrong
	// password, may lock the account, and is tried at most longestRefusedPause apart.
	longestPause        = 30 * time.Second
	longestRefusedPause = 30 * time.Minute
	// longestAskedPause bounds a Retry-After.
	longestAskedPause = 24 * time.Hour
	// An item is given up only once the receiver has taken others, and refused it after each, so many times.
	mostRejections = 3
	// Another process's attempt is taken for dead after abandonedAfter.
	abandonedAfter = 3 * sendTimeout
)

// A sender says when a notifier makes its next attempt. A restart tries at once.
type sender struct {
	away, refused *backoff.ExponentialBackOff
	retryAt       time.Time
	// isFailing says that the last attempt did, and isRefused that it was refused outright.
	isFailing, isRefused bool
	// claim is this process's latest attempt. Other is another's, and was first seen at otherSeen.
	claim, other string
	otherSeen    time.Time
}

func newSender() sender {
	return sender{
		away: async.Pauses(time.Second/2, longestPause), refused: async.Pauses(2*time.Second, longestRefusedPause),
	}
}

// due returns a channel that says when to make an attempt, or nil if nothing waits.
func (s *sender) due(st *state) <-chan time.Time {
	switch {
	case len(st.Waiting) == 0:
		return nil
	case s.isRefused && st.Waiting[st.next()].Refusals == 0: // it may be just the other that is refused
		return time.After(0)
	}
	return time.After(time.Until(s.retryAt))
}

// takeTurn claims the right to send, unless another process is doing so.
func (s *sender) takeTurn(st *state) bool {
	if st.Sending != s.other {
		s.other, s.otherSeen = st.Sending, time.Now()
	}
	if st.Sending != "" && st.Sending != s.claim && time.Since(s.otherSeen) < abandonedAfter {
		return false
	}
	s.claim = rand.Text()
	st.Sending = s.claim
	return true
}

// schedule takes in the outcome of an attempt.
func (s *sender) schedule(err error) {
	answer, answered := errors.AsType[refusal](err)
	s.isFailing, s.isRefused = err != nil, answered && !answer.temporary
	var pause time.Duration
	switch {
	case s.isRefused:
		pause = s.refused.NextBackOff()
	case s.isFailing:
		pause = max(s.away.NextBackOff(), min(answer.retryAfter, longestAskedPause))
	default:
		s.away.Reset()
		s.refused.Reset()
	}
	s.retryAt = time.Now().Add(pause)
}

// sendNext makes one attempt at one item.
func (n *Notifier) sendNext(ctx context.Context) {
	var next *item
	n.keeper.change(ctx, func(s *state) {
		next = nil
		if len(s.Waiting) > 0 && n.sender.takeTurn(s) {
			s.summarise()
			next = new(s.Waiting[s.next()])
		}
	})
	if next == nil {
		n.sender.retryAt, n.sender.isRefused = time.Now().Add(time.Second), false
		return
	}
	err := n.Send(ctx, n.compose(ctx, *next))
	var isGivenUp bool
	n.keeper.change(ctx, func(s *state) { isGivenUp = s.settle(next.ID, err) })
	n.sender.schedule(err)
	if err != nil && ctx.Err() != nil {
		return
	}
	name := n.Settings.String()
	switch {
	case err == nil:
		n.Reporter.CountNotification(name, "sent")
	case isGivenUp:
		n.Reporter.CountNotification(name, "given_up")
		n.Reporter.Error("a notification is given up, since the receiver takes others but not this",
			"notifier", name, "error", err)
		err = nil
	default:
		n.Reporter.CountNotification(name, "failed")
	}
	n.failure.Report(err)
}

// settle records how an attempt at an item went.
func (s *state) settle(id string, err error) (isGivenUp bool) {
	s.Sending = ""
	at := slices.IndexFunc(s.Waiting, func(i item) bool { return i.ID == id })
	answer, answered := errors.AsType[refusal](err)
	switch {
	case at < 0:
	case err == nil:
		s.Waiting = slices.Delete(s.Waiting, at, at+1)
		for i := range s.Waiting {
			s.Waiting[i].Passed = s.Waiting[i].Refusals > 0
		}
	case answered:
		i := &s.Waiting[at]
		i.Refusals++
		if i.Passed && !answer.temporary {
			i.Passed = false
			i.Rejections++
		}
		isGivenUp = i.Rejections == mostRejections
		if isGivenUp {
			s.Waiting = slices.Delete(s.Waiting, at, at+1)
		}
	}
	return isGivenUp
}
