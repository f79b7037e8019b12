// Package notifier tells people of alerts. Each notifier is a durable consumer of the stream,
// so it outlasts outages and restarts, and can delay neither a camera nor another notifier.
package notifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/consumer"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	sendTimeout = 20 * time.Second
	// A notification is tried for giveUpAfter, at most longestPause apart unless the receiver
	// asks for more. One that the receiver refuses outright is tried refusedAttempts times.
	giveUpAfter     = 24 * time.Hour
	longestPause    = 30 * time.Second
	refusedAttempts = 3
	// clockPeriod is how often a notifier does what is due by the clock.
	clockPeriod = 5 * time.Second
)

// A Notification is what a channel sends.
type Notification struct {
	// Type is a message's, or one of those below.
	Type        alert.Type
	Title, Text string
	Link        string
	// Message is the one that caused the notification, if a single one did.
	Message *alert.Message
	// Pictures are JPEGs, the most telling first.
	Pictures [][]byte
	// Before, for an arrival or a removal, is the place as it was before the first of them.
	Before []byte
	// HeldBack counts the events that a cool-down has kept quiet since the camera's last notification.
	HeldBack int
}

// The notifications that are not of one message.
const (
	summaryType alert.Type = "oddcam.notification.summary"
	digestType  alert.Type = "oddcam.notification.digest"
	testType    alert.Type = "oddcam.notification.test"
)

// A channel makes one attempt to send. Its errors hold no secret.
type channel func(context.Context, Notification) error

// A refusal is a receiver's answer. Trying again is likely to help only if it is temporary.
type refusal struct {
	text       string
	temporary  bool
	retryAfter time.Duration
}

func (r refusal) Error() string { return r.text }

func newChannel(n notify.Notifier) channel {
	send := map[string]func(context.Context, notify.Notifier, Notification) error{
		notify.Webhook: sendWebhook, notify.Ntfy: sendNtfy, notify.Email: sendEmail, notify.Command: runCommand,
	}[n.Type]
	return func(ctx context.Context, what Notification) error {
		ctx, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		return send(ctx, n, what)
	}
}

// SendTest makes one attempt to send a test, with a picture.
func SendTest(ctx context.Context, n notify.Notifier, picture []byte) error {
	return newChannel(n)(ctx, Notification{
		Type: testType, Title: "oddcam: a test", Text: "Notifications reach you.", Pictures: [][]byte{picture},
	})
}

// An Archive has the events that notifications are about.
type Archive interface {
	Timeline(context.Context) (*history.Timeline, error)
	Fetch(ctx context.Context, bucket, name string) ([]byte, error)
}

// A Notifier is not safe for concurrent use.
type Notifier struct {
	settings notify.Notifier
	zone     *time.Location
	send     channel
	archive  Archive
	links    secrets.Signer
	reporter fault.Reporter
	failure  *fault.Tracker

	cooldowns map[string]*cooldown
	troubles  map[string]*trouble
	// summarised has the events that a summary has covered, until their own messages come.
	summarised map[string]bool
	nextDigest time.Time
}

// New returns a notifier with valid settings.
func New(n notify.Notifier, archive Archive, signer secrets.Signer, reporter fault.Reporter) *Notifier {
	made := &Notifier{
		settings: n, zone: cmp.Or(n.TimeZone, time.Local), send: newChannel(n), archive: archive,
		links: signer, reporter: reporter,
		failure: reporter.Track(fault.Kind{
			Began: fmt.Sprintf("notifier %s cannot send", n), Ended: fmt.Sprintf("notifier %s sends again", n),
			Notifier: n.String(),
		}),
		cooldowns: map[string]*cooldown{}, troubles: map[string]*trouble{}, summarised: map[string]bool{},
	}
	made.nextDigest = made.digestAfter(time.Now())
	return made
}

// Run notifies until ctx ends. A message is acknowledged only once it has been dealt with.
func (n *Notifier) Run(ctx context.Context, messages *consumer.Consumer) {
	for ctx.Err() == nil {
		waiting, cancel := context.WithTimeout(ctx, clockPeriod)
		stored, err := messages.Next(waiting)
		cancel()
		if err == nil {
			stored.Handle(ctx, func(m alert.Message) error { return n.handle(ctx, m, stored.Stored) })
		}
		// What is due is judged only once the backlog has been read.
		if err != nil || stored.IsLast {
			n.tick(ctx)
		}
		if err != nil && waiting.Err() == nil {
			return // the connection is closed
		}
	}
}

// handle deals with a message that was stored at a time. It fails only if ctx has ended.
func (n *Notifier) handle(ctx context.Context, m alert.Message, stored time.Time) error {
	switch {
	case m.Status != nil && n.settings.Trouble && allows(n.settings.Cameras, m.Camera()):
		n.noteStatus(m)
	case m.Type == alert.AnomalyStarted && !n.settings.NoEvents:
		n.notifyOf(ctx, m, stored)
	case m.Type == alert.AnomalyUpdated && !n.settings.NoEvents, m.Type == alert.AnomalyEnded && !n.settings.NoEvents:
		n.reconsider(ctx, m, stored)
	}
	return ctx.Err()
}

func (n *Notifier) tick(ctx context.Context) {
	now := time.Now()
	n.endCooldowns(ctx, now)
	n.reportTroubles(ctx, now)
	if !n.nextDigest.IsZero() && !now.Before(n.nextDigest) {
		n.nextDigest = n.digestAfter(now)
		n.deliver(ctx, func() (Notification, error) { return n.digest(ctx, now) })
	}
}

// deliver tries until the notification is sent or given up. It is composed anew for each
// attempt, since a long wait may turn it into a summary.
func (n *Notifier) deliver(ctx context.Context, compose func() (Notification, error)) (sent bool) {
	pauses := async.Pauses(time.Second/2, longestPause)
	deadline, refusals := time.Now().Add(giveUpAfter), 0
	for {
		what, err := compose()
		if err == nil {
			err = n.send(ctx, what)
		}
		if err != nil && ctx.Err() != nil {
			return false
		}
		n.failure.Report(err)
		if err == nil {
			n.reporter.CountNotification(n.settings.String(), "sent")
			return true
		}

		n.reporter.CountNotification(n.settings.String(), "failed")
		answer, answered := errors.AsType[refusal](err)
		if answered && !answer.temporary {
			refusals++
		}
		pause := max(pauses.NextBackOff(), answer.retryAfter)
		if refusals == refusedAttempts || time.Now().Add(pause).After(deadline) {
			n.reporter.CountNotification(n.settings.String(), "given_up")
			n.reporter.Error("a notification is given up", "notifier", n.settings.String(), "error", err)
			return false
		}
		_ = async.Sleep(ctx, pause)
	}
}
