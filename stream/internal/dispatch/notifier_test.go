package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/wneessen/go-mail"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/proof"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A trial is a notifier with a made-up clock, which starts at midnight on a Saturday.
type trial struct {
	*Notifier
	t        *testing.T
	log      *natstest.Log
	timeline inbox.Timeline
	events   int
	// stored is its shelf, and step how far its wall clock is ahead.
	stored   []byte
	revision uint64
	step     time.Duration
	// running has the span of each camera that leaves proof.
	running map[string]proof.Span
	// answer is the receiver's to each attempt, and received has what it took.
	answer   func(Notification) error
	attempts []time.Time
	received []Notification
}

func try(t *testing.T, settings notify.Notifier, test func(*testing.T, *trial)) {
	synctest.Test(t, func(t *testing.T) {
		settings.Name, settings.DefaultTimeZone = "phone", time.UTC
		r := &trial{t: t, log: natstest.NewLog(), running: map[string]proof.Span{}}
		r.answerWith(nil)
		r.start(settings)
		test(t, r)
	})
}

// start makes a new notifier, which has only what the last has stored.
func (r *trial) start(settings notify.Notifier) {
	r.Notifier = New(Options{
		Settings: settings, Archive: r, Shelf: r, Reporter: r.log.Reporter,
		Links: secrets.Signer{Base: "https://page", Key: "key"}, Now: func() time.Time { return time.Now().Add(r.step) },
		Send: func(_ context.Context, what Notification) error {
			r.attempts = append(r.attempts, time.Now())
			err := r.answer(what)
			if err == nil {
				r.received = append(r.received, what)
			}
			return err
		},
	})
	r.keeper.state.Greeted = "" // as after an upgrade, so that there is no hello
	r.begin(r.t.Context())
	r.tick(r.t.Context())
}

func (r *trial) restartAfter(away time.Duration) {
	time.Sleep(away)
	r.start(r.Settings)
}

func (r *trial) answerWith(err error) {
	r.answer, r.attempts = func(Notification) error { return err }, nil
}

func (r *trial) Timeline(context.Context) (*inbox.Timeline, error) { return &r.timeline, nil }
func (r *trial) Proofs(context.Context) (*proof.Ledger, error)     { return &r.timeline.Proofs, nil }
func (r *trial) Load(context.Context) ([]byte, uint64, error)      { return r.stored, r.revision, nil }

func (r *trial) Fetch(_ context.Context, _, name string) ([]byte, error) { return []byte(name), nil }

func (r *trial) Save(_ context.Context, data []byte, revision uint64) (uint64, error) {
	r.stored, r.revision = data, revision+1
	return r.revision, nil
}

// store puts the start of an event in the stream.
func (r *trial) store(a alert.Anomaly) alert.Message {
	r.events++
	a.EventID, a.StartedAt = fmt.Sprint("e", r.events), r.Now()
	a.Camera, a.Evidence.Snapshot = cmp.Or(a.Camera, "shop"), a.EventID+".jpg"
	m := alert.Message{Type: alert.AnomalyStarted, Time: r.Now(), Anomaly: &a}
	r.timeline.Add(m)
	return m
}

func (r *trial) take(m alert.Message) {
	require.True(r.t, r.Notifier.take(r.t.Context(), m, time.Now()))
	r.sendDue()
}

func (r *trial) sendDue() {
	for {
		select {
		case <-r.sender.due(&r.keeper.state):
			r.sendNext(r.t.Context())
		case <-time.After(time.Nanosecond):
			return
		}
	}
}

func (r *trial) event(camera string) { r.take(r.store(alert.Anomaly{Camera: camera})) }

func (r *trial) status(camera, state string) {
	m := alert.Message{Type: alert.CameraStatus, Time: r.Now(), Status: &alert.Status{Camera: camera, State: state}}
	r.timeline.Add(m)
	r.take(m)
}

// run starts a camera, which then leaves proof as time passes.
func (r *trial) run(camera string) {
	r.running[camera] = proof.Span{ID: r.Now().String(), Camera: camera, From: r.Now()}
	r.status(camera, "watching")
}

func (r *trial) pass(d time.Duration) {
	for range d / clockPeriod {
		time.Sleep(clockPeriod)
		for _, span := range r.running {
			span.Until = r.Now()
			r.timeline.Proofs.Add(span)
		}
		r.tick(r.t.Context())
		r.sendDue()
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

		r.restartAfter(0)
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
		r.restartAfter(time.Hour)
		r.pass(time.Hour)
		require.Len(t, r.received, 3)
		require.Contains(t, r.received[2].Text, "2 events were held back")
		require.Equal(t, [][]byte{[]byte("e4.jpg")}, r.received[2].Pictures)
	})
}

func TestARefusalIsTriedSeldomAndForAsLongAsItTakes(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		r.answerWith(refusal{text: "answered 404"})
		r.event("shop")
		r.pass(48 * time.Hour)
		require.InDelta(t, 105, len(r.attempts), 5)
		require.Contains(t, r.log.Faults(), "notifier phone cannot send: answered 404")
		r.answerWith(nil)
		r.pass(longestRefusedPause)
		require.Equal(t, []string{"shop"}, r.titles())
		require.Empty(t, r.log.Faults(), "it is mended with no further event")
	})
}

func TestALongRetryAfterIsWaitedOut(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		r.answerWith(refusal{text: "answered 429", temporary: true, retryAfter: 30 * time.Hour})
		r.event("shop")
		r.event("yard")
		r.answerWith(nil)
		r.pass(23 * time.Hour)
		require.Empty(t, r.attempts)
		r.pass(2 * time.Hour)
		require.ElementsMatch(t, []string{"shop", "yard"}, r.titles())
	})
}

func TestWhatAloneIsRefusedHoldsUpNothing(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		r.answer = func(what Notification) error {
			if what.Title == "odd" {
				return refusal{text: "answered 400"}
			}
			return nil
		}
		r.event("odd")
		for sent := range mostRejections {
			r.event("shop")
			require.Len(t, r.received, sent+1)
		}
		require.EqualValues(t, 1, r.log.Notifications()[[2]string{"phone", "given_up"}])
		require.Empty(t, r.keeper.state.Waiting)
	})
}

func TestHoursAreTheCamerasOwn(t *testing.T) {
	hours := schedule.Windows{natstest.Must(schedule.Parse("08:00-10:00"))}
	try(t, notify.Notifier{Hours: hours}, func(t *testing.T, r *trial) {
		r.take(r.store(alert.Anomaly{Camera: "london"}))
		r.take(r.store(alert.Anomaly{Camera: "tokyo", TimeZone: "Asia/Tokyo"}))
		require.Equal(t, []string{"tokyo"}, r.titles())
		require.Contains(t, r.received[0].Text, "Sat 09:00")
	})
}

func TestAClockThatIsSetBackHoldsNothing(t *testing.T) {
	try(t, notify.Notifier{Cooldown: time.Minute, Trouble: true}, func(t *testing.T, r *trial) {
		r.event("shop")
		r.status("yard", "offline")
		r.step = -5 * time.Hour
		r.event("shop")
		r.pass(time.Minute)
		require.Equal(t, []string{"shop", "shop", "yard is offline"}, r.titles())
	})
}

func TestALongOutageEndsInOneSummary(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		r.answerWith(errors.New("connection refused"))
		for score := range 100 {
			r.take(r.store(alert.Anomaly{Camera: "shop", Score: float32(score)}))
		}
		r.pass(time.Hour)
		r.answerWith(nil)
		r.restartAfter(0)
		r.sendDue()
		r.event("yard")
		require.Equal(t, []string{"100 events while notifications were not getting through", "yard"}, r.titles())
		require.Contains(t, r.received[0].Text, "And 90 more.")
		require.Equal(t, "e100.jpg", string(r.received[0].Pictures[0]))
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
		r.run("shop")
		r.run("yard")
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

func TestAWeeklyDigestHasTheScorecard(t *testing.T) {
	for digest, want := range map[string]int{"monday 08:00": 1, "08:00": 3} {
		try(t, notify.Notifier{NoEvents: true, Digest: digest}, func(t *testing.T, r *trial) {
			r.run("shop")
			span := r.running["shop"]
			span.Normal, span.Learning = 2, []string{"hours"}
			r.running["shop"] = span
			for range 4 {
				r.event("shop")
			}
			r.status("shop", "covered")
			r.pass(8 * time.Hour)
			r.status("shop", "watching")
			r.pass(60 * time.Hour)
			require.Len(t, r.received, want)
			require.Contains(t, r.received[want-1].Text,
				"shop: 2.0 events a day, 48 of 56 hours watched, 2 marked normal, 0 always told. Still learning: hours.")
		})
	}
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

func TestEachTroubleIsToldOnceAndNoneAsAnAllClear(t *testing.T) {
	for states, want := range map[string][]string{
		"corrupt watching":       {"shop is corrupt", "shop is watching again"},
		"covered moved learning": {"shop is covered", "shop has been moved"},
		"paused watching":        {"shop is still paused", "shop is watching again"},
		"offline paused":         {"shop is offline", "shop is still paused"},
		"offline frozen offline": {"shop is offline", "shop is frozen"},
	} {
		try(t, notify.Notifier{Trouble: true}, func(t *testing.T, r *trial) {
			for state := range strings.FieldsSeq(states) {
				r.status("shop", state)
				if state != moved {
					r.pass(time.Hour)
					r.restartAfter(0)
					r.status("shop", state)
					r.pass(time.Hour)
				}
			}
			require.Equal(t, want, r.titles(), states)
		})
	}
}

func TestACameraThatLeavesNoProofIsToldOf(t *testing.T) {
	try(t, notify.Notifier{Trouble: true, Digest: "08:00"}, func(t *testing.T, r *trial) {
		r.run("shop")
		r.run("yard")
		r.pass(time.Hour)
		cutOff := r.running["yard"]
		clear(r.running)
		r.pass(90 * time.Second)
		require.Equal(t, []string{"2 cameras are not being watched"}, r.titles())
		r.pass(90 * time.Second)
		r.run("shop")
		r.running["yard"] = cutOff
		r.pass(7 * time.Hour)
		require.Equal(t, "shop was not watched for 3m, from Sat 01:00 to Sat 01:03.\n"+
			"yard is heard from again, and was running meanwhile.", r.received[1].Text)
		require.Equal(t, "shop was not watching for 3m, stopped 01:00–01:03.\n1 camera watched throughout.",
			r.received[2].Text)
	})
}

func TestADigestThatFellDueDuringAStopIsSent(t *testing.T) {
	try(t, notify.Notifier{NoEvents: true, Digest: "08:00"}, func(t *testing.T, r *trial) {
		r.event("shop")
		r.restartAfter(60 * time.Hour)
		r.pass(time.Hour)
		require.Equal(t, []string{"oddcam: 1 event since Sat 00:00"}, r.titles())
	})
}

func TestStateFormats(t *testing.T) {
	try(t, notify.Notifier{Trouble: true}, func(t *testing.T, r *trial) {
		r.stored = natstest.Must(os.ReadFile("testdata/state-v1.json"))
		r.restartAfter(0)
		r.sendDue()
		require.Equal(t, []string{"shop", "yard is offline", "shop"}, r.titles())
		require.Equal(t, 2, r.received[2].HeldBack)

		r.stored = []byte(`{"version": 2}`)
		r.restartAfter(0)
		require.JSONEq(t, `{"version": 2}`, string(r.stored))
		require.Contains(t, r.log.Faults(), "has format 2")
	})
}
