package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/dispatch"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/proof"
	"github.com/oddcam/oddcam/stream/notify"
)

// A shop runs the real embedded server, spool, prover and notifier on a made-up clock. Only its
// camera and its owner's phone are not real.
type shop struct {
	t        *testing.T
	settings Settings
	service  *Service
	// isDead says that the present process has been killed, so that nothing of it has any effect.
	isDead *atomic.Bool
	// step is how far the wall clock is ahead.
	step atomic.Int64
	// free is nil unless the disk is full. Since roomyAt it has had room for long enough.
	free    func()
	roomyAt time.Time

	isPhoneAway atomic.Bool
	mu          sync.Mutex
	received    map[string]dispatch.Notification

	// events have all been acknowledged. Those that are unsafe were kept only in memory.
	events, unsafe []string
	// intruders are those that nothing may keep from the phone: each is larger than all before it.
	intruders []string
	gaps      []time.Duration
	flooded   int

	// hub is nil if it has none. Kept and deleted have the events for which that was confirmed.
	hub           *hub
	kept, deleted map[string]bool
}

func newShop(t *testing.T, cooldown time.Duration, to *hub) *shop {
	s := &shop{t: t, received: map[string]dispatch.Notification{}, settings: DefaultSettings()}
	s.settings.Listen, s.settings.State, s.settings.PublicURL = "", t.TempDir(), "https://page"
	s.settings.Notifiers = []notify.Notifier{
		{Type: notify.Webhook, URL: "https://phone.invalid", Trouble: true, Cooldown: cooldown, Labels: []string{"person"}},
	}
	s.hub, s.kept, s.deleted = to, map[string]bool{}, map[string]bool{}
	if to != nil {
		s.settings.NATS.URL = "nats://127.0.0.1:1"
	}
	s.start()
	return s
}

func (s *shop) now() time.Time { return time.Now().Add(time.Duration(s.step.Load())) }

func (s *shop) start() {
	p, isDead := newService(s.settings), new(atomic.Bool)
	p.hidden, p.now, p.dialer = true, s.now, s.hub
	p.lives = func() map[string]proof.Life { return map[string]proof.Life{"gate": {Judged: true}} }
	p.send = func(_ context.Context, what dispatch.Notification) error {
		time.Sleep(time.Second)
		if isDead.Load() || s.isPhoneAway.Load() {
			return errors.New("connection refused")
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.received[what.ID] = what
		return nil
	}
	p.startLog(nil)
	require.NoError(s.t, p.open(s.t.Context(), nil))
	s.service, s.isDead = p, isDead
}

// stop ends the process, and starts another after a time. A kill leaves only what is on disk at that moment.
func (s *shop) stop(kills bool, away time.Duration) {
	synctest.Wait()
	if s.free != nil || time.Now().Before(s.roomyAt) {
		s.events = slices.DeleteFunc(s.events, func(id string) bool { return slices.Contains(s.unsafe, id) })
	}
	if kills {
		wasFull, before := s.free != nil, s.settings.State
		s.isDead.Store(true)
		if wasFull {
			s.free()
		}
		s.settings.State = s.t.TempDir()
		require.NoError(s.t, os.CopyFS(s.settings.State, os.DirFS(before)))
		if wasFull {
			s.free = natstest.FillDisk(s.t)
		}
	}
	s.service.Close()
	time.Sleep(away)
	if away > time.Minute {
		s.gaps = append(s.gaps, away)
	}
	s.start()
}

func (s *shop) toggleDisk() {
	// The repair restarts JetStream, in which nats-server 2.15 swaps its queue of requests with no lock.
	// So the disk fills only in the run that has no race detector.
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return
	}
	if s.hub != nil { // whose disk is the same
		s.hub.cut(!s.hub.isCut)
		return
	}
	if s.free == nil {
		s.free = natstest.FillDisk(s.t)
		return
	}
	s.free()
	s.free, s.roomyAt = nil, time.Now().Add(time.Minute)
}

// raise has the camera see something, and returns once that has been acknowledged.
func (s *shop) raise(isIntruder, isLabelled bool) {
	a := alert.Anomaly{Camera: "gate", EventID: uuid.NewString(), StartedAt: s.now(), Score: 1, Labelled: isLabelled}
	if isIntruder {
		s.intruders = append(s.intruders, a.EventID)
		a.Reason.Kind, a.Size = "armed", float32(math.Pow(3, float64(len(s.intruders)-10)))
	}
	started := alert.Message{ID: a.EventID, Type: alert.AnomalyStarted, Time: s.now(), Anomaly: new(a)}
	started.Attached.Snapshot = ended(a.EventID, s.now()).Attached.Snapshot
	natstest.Must(s.service.sender.Deliver(s.t.Context(), started))
	a.Score = 3
	if isLabelled { // a label may come late
		a.Labels = []string{"person"}
	}
	s.service.sender.Send(alert.Message{ID: a.EventID + "+", Type: alert.AnomalyUpdated, Time: s.now(), Anomaly: new(a)})
	for s.hub == nil && s.service.sender.Unsent() > 0 {
		time.Sleep(time.Second)
	}
	time.Sleep(time.Second)
	s.events = append(s.events, a.EventID)
	if s.free != nil || time.Now().Before(s.roomyAt) {
		s.unsafe = append(s.unsafe, a.EventID)
	}
	s.service.sender.Send(a.End(s.now()))
}

// flood fills every bound on the way to the phone with events of no account.
func (s *shop) flood() {
	if s.free != nil || time.Now().Before(s.roomyAt) {
		return // they could not be counted on
	}
	for range 40 {
		a := alert.Anomaly{Camera: "gate", EventID: uuid.NewString(), StartedAt: s.now(), Score: 9}
		natstest.Must(s.service.sender.Deliver(s.t.Context(), a.End(s.now())))
		s.flooded++
	}
}

// press does something to an event. What is not confirmed may have been done or not.
func (s *shop) press(rng *rand.Rand) {
	if len(s.events) == 0 {
		return
	}
	id, ctx, stored := s.events[rng.IntN(len(s.events))], s.t.Context(), s.service.broker
	switch rng.IntN(4) {
	case 0:
		delete(s.kept, id)
		if stored.Delete(ctx, id) == nil {
			s.deleted[id] = true
		}
	case 1:
		delete(s.kept, id)
		_ = stored.Release(ctx, id)
	default:
		if stored.Keep(ctx, id) == nil {
			s.kept[id] = true
		}
	}
}

// checkStores finds all that was kept, even with the originals gone, and no trace of what was deleted.
func (s *shop) checkStores(seed uint64) {
	ctx, folders := s.t.Context(), []string{s.settings.State}
	if s.hub != nil {
		folders = append(folders, s.hub.StoreDir())
		sent := natstest.Must(history.New(s.hub.js, history.Options{}).Timeline(ctx))
		for _, id := range s.events {
			_, isThere := sent.Find(id)
			_, err := s.service.broker.Find(ctx, id)
			require.True(s.t, isThere, "seed %d: the hub lacks %s", seed, id)
			require.Equal(s.t, err == nil, tracesOf(s.t, id, folders[1]) != nil, "seed %d: %s on the hub", seed, id)
		}
	}
	for id := range s.deleted {
		for _, folder := range folders {
			require.Empty(s.t, tracesOf(s.t, id, folder), "seed %d", seed)
		}
	}
	(&site{Service: s.service, t: s.t}).expire()
	for id := range s.kept {
		e, attached, err := s.service.broker.Export(ctx, id)
		require.NoError(s.t, err, "seed %d", seed)
		require.True(s.t, e.Kept && attached.Snapshot != nil, "seed %d: %+v", seed, e)
	}
}

func (s *shop) play(rng *rand.Rand) {
	for range 20 {
		time.Sleep(time.Duration(rng.Int64N(int64(20 * time.Second))))
		away := time.Duration(rng.Int64N(int64(4 * time.Minute)))
		switch rng.IntN(15) {
		case 0:
			s.stop(true, away)
		case 1:
			edited := s.settings.Notifiers[0]
			edited.URL, edited.MinScore = fmt.Sprint("https://phone.invalid/", rng.Int()), float32(rng.IntN(3))
			s.settings.Notifiers = []notify.Notifier{edited}
			s.stop(rng.IntN(2) == 0, away)
		case 2, 3:
			s.isPhoneAway.Store(!s.isPhoneAway.Load())
		case 4:
			s.toggleDisk()
		case 5:
			stray := []string{"", "not JSON", `{"type": "oddcam.camera.status"}`}[rng.IntN(3)]
			require.NoError(s.t, s.service.broker.JetStream().Conn().Publish("oddcam.gate.status", []byte(stray)))
		case 7, 8, 9:
			s.press(rng)
		case 6:
			s.stepClock(time.Duration(rng.IntN(48)-24) * time.Hour)
		default:
			if len(s.events) < 10 { // as many as a summary names
				s.raise(rng.IntN(3) == 0, rng.IntN(2) == 0)
			}
			if rng.IntN(16) == 0 {
				s.flood()
			}
		}
	}
	if s.free != nil {
		s.toggleDisk()
	}
	if s.hub != nil {
		s.hub.cut(false)
	}
	s.isPhoneAway.Store(false)
	time.Sleep(3*time.Minute + s.settings.Notifiers[0].Cooldown)
}

// stepClock does so only where it is put on record. A stop within a step back that is not would leave no trace.
func (s *shop) stepClock(by time.Duration) {
	if s.free == nil && time.Now().After(s.roomyAt) {
		time.Sleep(5 * time.Second)
		s.step.Add(int64(by))
		time.Sleep(5 * time.Second)
	}
}

var (
	summaryTitle = regexp.MustCompile(`^(\d+) events while`)
	gapLine      = regexp.MustCompile(`gate was not watched for (\w+),`)
)

// told returns all the words that the owner has had, and how many events and how long a gap they tell of.
func (s *shop) told() (words string, events int, unwatched time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, what := range s.received {
		words += what.Title + ": " + what.Text + " " + what.Link + "\n"
		events += what.HeldBack
		if what.Message != nil && what.Message.Anomaly != nil {
			events++
		}
		if count := summaryTitle.FindStringSubmatch(what.Title); count != nil {
			events += natstest.Must(strconv.Atoi(count[1]))
		}
		for _, line := range gapLine.FindAllStringSubmatch(what.Text, -1) {
			unwatched += natstest.Must(time.ParseDuration(line[1])) + time.Minute/2 // it is rounded
		}
	}
	return words, events, unwatched
}

func TestNoEventOrGapIsLostOnItsWayToThePhone(t *testing.T) {
	t.Parallel()
	if !natstest.InOwnProcess(t) {
		return
	}
	schedules := uint64(16)
	if os.Getenv("ODDCAM_SOAK") != "" {
		schedules = 1000
	}
	// All are in one bubble, since the NATS client shares its timers across the process.
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Hour) // for the servers' last goroutines
		var events, gaps, kept, deleted int
		for seed := range schedules {
			s := simulate(t, seed)
			events, gaps = events+len(s.events), gaps+len(s.gaps)
			kept, deleted = kept+len(s.kept), deleted+len(s.deleted)
		}
		t.Logf("%d events, %d kept and %d deleted, and %d gaps in %d schedules", events, kept, deleted, gaps, schedules)
		require.Greater(t, min(events/4, gaps, 4*kept, 8*deleted), int(schedules))
	})
}

func simulate(t *testing.T, seed uint64) *shop {
	cooldown := time.Duration(seed%2) * time.Minute
	var to *hub
	if seed%4 >= 2 {
		to = newHub(t)
		defer to.close()
	}
	s := newShop(t, cooldown, to)
	defer func() {
		s.service.Close()
		require.NoError(t, os.RemoveAll(s.settings.State))
	}()
	time.Sleep(10 * time.Second)
	s.play(rand.New(rand.NewPCG(seed, 0)))

	words, events, unwatched := s.told()
	require.GreaterOrEqual(t, events, len(s.events)+s.flooded, "seed %d:\n%s", seed, words)
	for _, id := range s.events {
		mayBeCounted := !slices.Contains(s.intruders, id) && (cooldown > 0 || s.flooded > 0)
		require.True(t, mayBeCounted || strings.Contains(words, id), "seed %d: %s is not in\n%s", seed, id, words)
	}
	for _, gap := range s.gaps {
		unwatched -= gap
	}
	require.GreaterOrEqual(t, unwatched, time.Duration(0), "seed %d: gaps of %v, and\n%s", seed, s.gaps, words)
	require.Empty(t, s.service.reporter.Present(), "seed %d", seed)
	s.checkStores(seed)
	return s
}

func TestWithTheDiskFullAnEventReachesThePhoneOnceWithItsPicture(t *testing.T) {
	t.Parallel()
	if !natstest.InOwnProcess(t) {
		return
	}
	synctest.Test(t, func(t *testing.T) {
		s := newShop(t, 0, nil)
		defer time.Sleep(time.Hour)
		defer s.service.Close()
		s.toggleDisk()
		s.raise(false, false)
		time.Sleep(20 * time.Second)
		require.Len(t, s.received, 1)
		for _, what := range s.received {
			require.Contains(t, string(what.Pictures[0]), "<snapshot of ")
		}
		s.toggleDisk()
		time.Sleep(5 * time.Minute)
		_, events, _ := s.told()
		require.Equal(t, 1, events)
	})
}
