package dispatch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/google/uuid"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

const sendTimeout = 20 * time.Second

// A Notification is what a channel sends.
type Notification struct {
	// ID is the same for each attempt.
	ID string
	// Type is a message's, or one of those below.
	Type        alert.Type
	Title, Text string
	Link        string
	// Actions are what its link can do, if it is of one event.
	Actions []Action
	// Urgent says that it tells of an intruder, and Quiet that it is only of small animals, or answers a press.
	Urgent, Quiet bool
	// IsUpdate says that it only brings a better picture of an event that has been told.
	IsUpdate bool
	// Message is the one that caused the notification, if a single one did.
	Message *alert.Message
	// Pictures are JPEGs, the most telling first.
	Pictures [][]byte
	// Before, for an arrival or a removal, is the place as it was before the first of them.
	Before []byte
	// HeldBack counts the events that a cool-down has kept quiet since the camera's last notification.
	HeldBack int
}

// An Action is a button. A press sends a POST of its body to its URL.
type Action struct{ Label, URL, Body string }

// The notifications that are not of one message.
const (
	summaryType alert.Type = "oddcam.notification.summary"
	digestType  alert.Type = "oddcam.notification.digest"
	gapType     alert.Type = "oddcam.notification.gap"
	lossType    alert.Type = "oddcam.notification.loss"
	filterType  alert.Type = "oddcam.notification.unfiltered"
	helloType   alert.Type = "oddcam.notification.hello"
	pressType   alert.Type = "oddcam.notification.press"
	testType    alert.Type = "oddcam.notification.test"
)

// A channel makes one attempt to send. Its errors hold no secret.
type channel func(context.Context, Notification) error

// A refusal is a receiver's answer. Trying again soon is likely to help only if it is temporary.
type refusal struct {
	text       string
	temporary  bool
	retryAfter time.Duration
	// code is ntfy's own.
	code int
}

func (r refusal) Error() string { return r.text }

func newChannel(n notify.Notifier) channel {
	send := map[string]func(context.Context, notify.Notifier, Notification) error{
		notify.Webhook: sendWebhook, notify.Ntfy: new(ntfy).send, notify.Email: sendEmail, notify.Command: runCommand,
	}[n.Type]
	return func(ctx context.Context, what Notification) error {
		ctx, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		return plainly(send(ctx, n, what))
	}
}

// plainly words the failures whose own texts would tell their reader nothing.
func plainly(err error) error {
	switch {
	case errors.As(err, new(refusal)):
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return errors.New("the receiver hung up without answering: check its port, and whether it wants TLS")
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the receiver did not answer within %s", sendTimeout)
	}
	return err
}

// SendTest makes one attempt to send a test, with some pictures.
func SendTest(ctx context.Context, n notify.Notifier, pictures ...[]byte) error {
	return newChannel(n)(ctx, Notification{
		ID: uuid.NewString(), Type: testType, Title: "oddcam: a test", Text: "Notifications reach you.",
		Pictures: pictures,
	})
}
