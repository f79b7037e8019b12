package notifier

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/wneessen/go-mail"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A trial is a notifier with a made-up clock, which starts at midnight on a Saturday.
type trial struct {
	*Notifier
	t        *testing.T
	log      *natstest.Log
	timeline history.Timeline
	events   int
	// answer is the receiver's to each attempt, and received has what it took.
	answer   func() error
	received []Notification
}

func try(t *testing.T, settings notify.Notifier, test func(*testing.T, *trial)) {
	synctest.Test(t, func(t *testing.T) {
		settings.Name, settings.TimeZone = "phone", time.UTC
		r := &trial{t: t, log: natstest.NewLog(), answer: func() error { return nil }}
		r.Notifier = New(settings, r, secrets.Signer{Base: "https://page", Key: "key"}, r.log.Reporter)
		r.send = func(_ context.Context, what Notification) error {
			err := r.answer()
			if err == nil {
				r.received = append(r.received, what)
			}
			return err
		}
		test(t, r)
	})
}

func (r *trial) Timeline(context.Context) (*history.Timeline, error) { return &r.timeline, nil }

func (r *trial) Fetch(_ context.Context, _, name string) ([]byte, error) { return []byte(name), nil }

// store puts the start of an event in the stream.
func (r *trial) store(a alert.Anomaly) alert.Message {
	r.events++
	a.EventID, a.StartedAt = fmt.Sprint("e", r.events), time.Now()
	a.Evidence.Snapshot = a.EventID + ".jpg"
	m := alert.Message{Type: alert.AnomalyStarted, Time: time.Now(), Anomaly: &a}
	r.timeline.Add(m)
	return m
}

func (r *trial) take(m alert.Message) { require.NoError(r.t, r.handle(r.t.Context(), m, m.Time)) }

func (r *trial) event(camera string) { r.take(r.store(alert.Anomaly{Camera: camera})) }

func (r *trial) status(camera, state string) {
	m := alert.Message{Type: alert.CameraStatus, Time: time.Now(), Status: &alert.Status{Camera: camera, State: state}}
	r.timeline.Add(m)
	r.take(m)
}

func (r *trial) pass(d time.Duration) {
	for range d / clockPeriod {
		time.Sleep(clockPeriod)
		r.tick(r.t.Context())
	}
}

func (r *trial) titles() (titles []string) {
	for _, what := range r.received {
		titles = append(titles, what.Title)
	}
	return titles
}

func TestEachFilterHoldsAnEventUntilItPasses(t *testing.T) {
	settings := notify.Notifier{
		Cameras: []string{"shop"}, Zones: []string{"till"}, Kinds: []string{"armed"}, MinScore: 2,
		Hours: schedule.Windows{natstest.Must(schedule.Parse("Fri 22:00-06:00"))},
	}
	try(t, settings, func(t *testing.T, r *trial) {
		wanted := alert.Anomaly{
			Camera: "shop", Zones: []string{"door", "till"}, Score: 2, Reason: alert.Reason{Kind: "armed"},
		}
		for _, spoil := range []func(*alert.Anomaly){
			func(a *alert.Anomaly) { a.Camera = "yard" }, func(a *alert.Anomaly) { a.Zones = nil },
			func(a *alert.Anomaly) { a.Reason.Kind = "too_fast" }, func(a *alert.Anomaly) { a.Score = 1.9 },
		} {
			a := wanted
			spoil(&a)
			r.take(r.store(a))
		}
		require.Empty(t, r.received)

		grown := wanted
		grown.EventID, grown.StartedAt = "e4", time.Now()
		r.take(alert.Message{Type: alert.AnomalyUpdated, Time: time.Now(), Anomaly: &grown})
		r.take(alert.Message{Type: alert.AnomalyEnded, Time: time.Now(), Anomaly: &grown})
		r.pass(6 * time.Hour)
		r.take(r.store(wanted))
		require.Equal(t, []string{"shop, door, till"}, r.titles())
	})
}

func TestACooldownSaysHowManyItHeldBack(t *testing.T) {
	try(t, notify.Notifier{Cooldown: 10 * time.Minute}, func(t *testing.T, r *trial) {
		for _, camera := range []string{"shop", "shop", "yard", "shop"} {
			r.event(camera)
		}
		require.Equal(t, []string{"shop", "yard"}, r.titles())
		r.pass(time.Hour)
		require.Len(t, r.received, 3)
		require.Contains(t, r.received[2].Text, "2 events were held back")
		require.Equal(t, [][]byte{[]byte("e4.jpg")}, r.received[2].Pictures)
	})
}

func TestRetriesAreBoundedAndHonourRetryAfter(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		var attempts []time.Time
		answerWith := func(err error) {
			attempts = nil
			r.answer = func() error {
				attempts = append(attempts, time.Now())
				return err
			}
			r.event("shop")
		}
		answerWith(refusal{text: "answered 401"})
		require.Len(t, attempts, refusedAttempts)
		require.Contains(t, r.log.Faults(), "notifier phone cannot send: answered 401")

		answerWith(refusal{text: "answered 429", temporary: true, retryAfter: 10 * time.Hour})
		require.Len(t, attempts, 3)
		require.Equal(t, 10*time.Hour, attempts[1].Sub(attempts[0]))
		require.EqualValues(t, 2, r.log.Notifications()[[2]string{"phone", "given_up"}])

		answerWith(nil)
		require.Empty(t, r.log.Faults())
	})
}

func TestALongOutageEndsInOneSummary(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		back := time.Now().Add(time.Hour)
		r.answer = func() error {
			if time.Now().Before(back) {
				return errors.New("connection refused")
			}
			return nil
		}
		var waiting []alert.Message
		for score := range 30 {
			waiting = append(waiting, r.store(alert.Anomaly{Camera: "shop", Score: float32(score)}))
		}
		for _, m := range waiting {
			r.take(m)
		}
		r.event("yard")
		require.Equal(t, []string{"30 events while notifications were not getting through", "yard"}, r.titles())
		require.Contains(t, r.received[0].Text, "And 20 more.")
		require.Equal(t, "e30.jpg", string(r.received[0].Pictures[0]))
	})
}

func TestACameraThatComesAndGoesIsToldOfOnce(t *testing.T) {
	try(t, notify.Notifier{Trouble: true}, func(t *testing.T, r *trial) {
		dropOut := func() {
			r.status("shop", "offline")
			r.pass(10 * time.Second)
			r.status("shop", "watching")
			r.pass(time.Minute)
		}
		dropOut()
		r.pass(time.Hour)
		require.Empty(t, r.received)
		for range 20 {
			dropOut()
		}
		r.pass(time.Hour)
		require.Equal(t, []string{"shop is offline", "shop is watching again"}, r.titles())
	})
}

func TestTheDigestComesOnAQuietDayToo(t *testing.T) {
	try(t, notify.Notifier{NoEvents: true, Digest: "08:00"}, func(t *testing.T, r *trial) {
		r.status("shop", "watching")
		r.status("yard", "watching")
		r.take(r.store(alert.Anomaly{Camera: "shop", Score: 9, Reason: alert.Reason{Text: "common", UnseenSeconds: 60}}))
		r.take(r.store(alert.Anomaly{Camera: "shop", Score: 2, Reason: alert.Reason{Text: "rare", UnseenSeconds: 9000}}))
		r.pass(time.Hour)
		r.status("yard", "covered")
		r.pass(90 * time.Minute)
		r.status("yard", "watching")
		r.pass(30 * time.Hour)

		require.Equal(t, []string{"oddcam: 2 events in the last day", "oddcam: 0 events in the last day"}, r.titles())
		require.Regexp(t, `(?s)rare https://page/e/e2/.*common.*yard was not watching for 1h30m, covered 01:00–02:30\.\n1 camera watched`, r.received[0].Text)
		require.Len(t, r.received[0].Pictures, 2)
		require.Equal(t, "2 cameras watched throughout.", r.received[1].Text)
	})
}

func TestAnEmailOfARemovalHasBeforeAndAfter(t *testing.T) {
	try(t, notify.Notifier{Type: notify.Email}, func(t *testing.T, r *trial) {
		var attached []string
		for i, kind := range []string{"gone", "too_fast"} {
			a := alert.Anomaly{Reason: alert.Reason{Kind: kind}, Evidence: alert.Evidence{Usual: "usual.jpg"}}
			r.take(r.store(a))
			message := mail.NewMsg()
			require.NoError(t, attachPictures(message, r.received[i]))
			for _, file := range message.GetAttachments() {
				var content strings.Builder
				natstest.Must(file.Writer(&content))
				attached = append(attached, file.Name+": "+content.String())
			}
		}
		require.Equal(t, []string{"before.jpg: usual.jpg", "after.jpg: e1.jpg", "snapshot-1.jpg: e2.jpg"}, attached)
	})
}
