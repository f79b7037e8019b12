package outbox

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

var errSimulated = errors.New("a simulated failure")

// A world is all that outlasts a process: a disk, a server and a lease. It holds the faults
// of the moment, and records what senders did.
type world struct {
	mu  sync.Mutex
	rng *rand.Rand

	serverDown, acksLost, diskFull bool
	// noJetStream lasts from the start until it first ends.
	noJetStream bool
	// owner is the one process that may publish, if any. The lease is in doubt until doubted.
	owner   *process
	doubted time.Time

	// disk has the spool's messages. Those before sent have been sent, and from unstored
	// on not stored, unless that is negative.
	disk           []alert.Message
	sent, unstored int

	// stream is what the server has stored, each ID once. Heard is what it passed on live.
	stream       []string
	heard        map[string]bool
	acknowledged []string
	// bypassed has the messages that were acknowledged with neither a disk nor JetStream.
	bypassed   map[string]bool
	violations []string
}

// A process is one run of oddcam. It is its sender's spool, fence and destination, and once
// it is killed none of its calls has any effect.
type process struct {
	*world
	sender *Sender
	reader *async.Caller
	fenced bool
	killed bool
	stores bool
	ctx    context.Context
	revoke context.CancelFunc
}

// pause takes a random time, in which anything may happen.
func (w *world) pause(longest time.Duration) {
	w.mu.Lock()
	d := time.Duration(w.rng.Int64N(int64(longest)))
	w.mu.Unlock()
	time.Sleep(d)
}

func (w *world) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (p *process) Append(_ context.Context, m alert.Message) (_ alert.Message, err error) {
	p.pause(20 * time.Millisecond)
	p.locked(func() {
		if p.killed || p.diskFull {
			err = errSimulated
		} else {
			p.disk = append(p.disk, m)
		}
	})
	return m, err
}

func (p *process) Bypassed(m alert.Message) {
	p.locked(func() { p.bypassed[m.ID] = !slices.Contains(p.stream, m.ID) })
}

func (p *process) Backlog() (n int64) {
	p.locked(func() { n = int64(len(p.disk) - p.sent) })
	return n
}

func (p *process) Oldest(context.Context) (m alert.Message, err error) {
	p.locked(func() {
		if p.killed {
			err = errSimulated
		} else {
			m = p.disk[p.sent]
		}
	})
	return m, err
}

func (p *process) Advance(stored bool) {
	p.locked(func() {
		if p.killed {
			return
		}
		if !stored && p.unstored < 0 {
			p.unstored = p.sent
		}
		p.sent++
	})
}

func (p *process) Rewind() {
	p.locked(func() {
		if !p.killed && p.unstored >= 0 {
			p.sent, p.unstored = p.unstored, -1
		}
	})
}

// A spooling is a process as its spool. Its server refuses no single camera.
type spooling struct{ *process }

func (spooling) Hold(string)            { panic("no camera is refused") }
func (spooling) Held() map[string]int64 { return nil }

func (spooling) Release(context.Context, string, func(alert.Message) error) error {
	return errNoBacklog
}

func (p *process) Held() (held bool) {
	p.locked(func() { held = p.owner == p && time.Now().After(p.doubted) })
	return held
}

func (p *process) Context() context.Context { return p.ctx }

func (p *process) Check(context.Context) (stores bool, err error) {
	p.locked(func() {
		p.stores = !p.noJetStream
		stores = p.stores
		if p.killed || p.serverDown {
			stores, err = false, errSimulated
		}
	})
	return stores, err
}

// Prepare takes no time beside a spool: a goroutine that waits for a mutex would stop the fake clock.
func (p *process) Prepare(_ context.Context, m alert.Message) (alert.Message, error) {
	if p.fenced {
		p.pause(3 * time.Second)
	}
	return m, nil
}

func (p *process) Publish(_ context.Context, m alert.Message) (err error) {
	p.locked(func() {
		if p.killed || p.serverDown {
			err = errSimulated
			return
		}
		if p.fenced && p.owner != p {
			p.violations = append(p.violations, m.ID+" was sent by a worker that had lost the camera")
		}
		p.heard[m.ID] = true
		if p.stores && !slices.Contains(p.stream, m.ID) {
			p.stream = append(p.stream, m.ID)
		}
		if p.acksLost {
			err = errSimulated
		}
	})
	return err
}

// start starts a process, whose output goes to a reader that may stop for a minute.
func (w *world) start(fenced bool) *process {
	p := &process{world: w, fenced: fenced, reader: async.NewCaller(8)}
	p.ctx, p.revoke = context.WithCancel(context.Background())
	o := senderOptions{Limits: limits{Messages: 1000}, Destination: p, Fence: p, Reporter: fault.NewReporter(nil)}
	if !fenced {
		o.Spool = spooling{p}
	}
	o.Acknowledge = func(m alert.Message) {
		w.locked(func() {
			if !p.killed {
				w.acknowledged = append(w.acknowledged, m.ID)
			}
		})
		p.reader.Call(func() { w.pause(time.Minute) })
	}
	w.locked(func() { w.owner = p })
	p.sender = newSender(o)
	return p
}

func (p *process) close(grace time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	p.sender.Close(ctx)
	p.reader.Close()
}

// simulate plays one schedule. Odd seeds are a fleet's, and even ones have a spool.
func simulate(t *testing.T, seed uint64) *world {
	fenced := seed%2 == 1
	schedule := rand.New(rand.NewPCG(seed, 1))
	w := &world{
		rng: rand.New(rand.NewPCG(seed, 2)), noJetStream: seed%6 == 0, unstored: -1,
		heard: map[string]bool{}, bypassed: map[string]bool{},
	}
	var ending sync.WaitGroup
	p, next := w.start(fenced), 0
	send := func(from *process) {
		next++
		from.sender.Send(alert.Message{ID: strconv.Itoa(next), Type: alert.CameraStatus})
	}
	for range 60 {
		time.Sleep(time.Duration(schedule.Int64N(int64(2 * time.Second))))
		old := p
		switch schedule.IntN(14) {
		case 0:
			w.locked(func() { old.killed = true })
			old.revoke()
			ending.Go(func() { old.close(0) })
			p = w.start(fenced)
		case 1:
			old.close(3 * time.Second)
			p = w.start(fenced)
		case 2:
			w.locked(func() { w.serverDown = !w.serverDown })
		case 3:
			w.locked(func() { w.acksLost = !w.acksLost })
		case 4:
			w.locked(func() { w.diskFull = !w.diskFull })
		case 5:
			w.locked(func() { w.noJetStream = w.noJetStream && schedule.IntN(2) == 0 })
		case 6:
			if fenced { // the lease lapses, and its worker learns of that only later
				p = w.start(fenced)
				send(old)
				ending.Go(func() { old.close(10 * time.Second) })
			}
		case 7:
			w.locked(func() { w.doubted = time.Now().Add(time.Duration(seed%2) * 3 * time.Second) })
		default:
			send(p)
		}
	}

	w.locked(func() {
		w.serverDown, w.acksLost = false, false
		w.diskFull, w.noJetStream = false, false
	})
	send(p)
	time.Sleep(5 * time.Minute)
	require.Zero(t, p.sender.Unsent())
	require.Empty(t, p.sender.options.Reporter.Present())
	p.close(time.Second)
	ending.Wait()
	time.Sleep(10 * time.Minute) // for the slow readers
	w.locked(func() { require.Contains(t, w.acknowledged, strconv.Itoa(next)) })
	return w
}

func TestAThousandSchedulesLoseAndReorderNothing(t *testing.T) {
	acknowledged := 0
	for seed := range uint64(1000) {
		synctest.Test(t, func(t *testing.T) {
			w, about := simulate(t, seed), fmt.Sprint("seed ", seed)
			require.Empty(t, w.violations, about)
			var promised []string
			for _, id := range w.acknowledged {
				require.True(t, w.heard[id], "%s: %s is lost", about, id)
				if !w.bypassed[id] {
					promised = append(promised, id)
				}
			}
			stored := slices.DeleteFunc(slices.Clone(w.stream), func(id string) bool { return !slices.Contains(promised, id) })
			require.Equal(t, promised, stored, about)
			require.True(t, slices.IsSortedFunc(w.stream, byNumber), "%s: %v", about, w.stream)
			acknowledged += len(promised)
		})
	}
	require.Greater(t, acknowledged, 10_000)
}

func byNumber(a, b string) int {
	x, _ := strconv.Atoi(a)
	y, _ := strconv.Atoi(b)
	return x - y
}

func TestAFullQueueDropsEvidenceAndThenAlertsAndCountsBoth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &process{world: &world{serverDown: true}}
		reporter := fault.NewReporter(nil)
		s := newSender(senderOptions{Limits: limits{Messages: 3, EvidenceBytes: 5}, Destination: p, Reporter: reporter})
		for range 5 {
			s.Send(alert.Message{Type: alert.AnomalyStarted, Attached: alert.Attachments{Clip: []byte("clip")}})
		}
		s.Send(alert.Message{Type: alert.FlaggedBlocks})
		synctest.Wait()
		require.Equal(t, map[string]int64{"evidence": 2, "alerts": 2, "blocks": 1}, reporter.Dropped())
		require.Len(t, reporter.Present(), 2)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		s.Close(ctx)
		require.EqualValues(t, 5, reporter.Dropped()["alerts"])
	})
}

func TestAFullQueueMakesRoomForAnArmedEvent(t *testing.T) {
	q := newQueue(limits{Messages: 3, EvidenceBytes: 8})
	push := func(id string, kind alert.Type, reason string) error {
		return q.Push(alert.Message{
			ID: id, Type: kind, Anomaly: &alert.Anomaly{Reason: alert.Reason{Kind: reason}},
			Attached: alert.Attachments{Snapshot: []byte("s"), Clip: []byte("clip")},
		})
	}
	require.NoError(t, push("on its way", alert.AnomalyUpdated, "gone"))
	require.ErrorIs(t, push("parcel", alert.AnomalyStarted, "gone"), errEvidenceDropped)
	require.ErrorIs(t, push("update", alert.AnomalyUpdated, "gone"), errEvidenceDropped)
	for _, id := range []string{"intruder", "accomplice"} {
		require.ErrorIs(t, push(id, alert.AnomalyStarted, "armed"), errQueueFull)
	}
	for _, id := range []string{"on its way", "intruder", "accomplice"} {
		m, _ := q.Peek()
		require.Equal(t, []string{id, "s"}, []string{m.ID, string(m.Attached.Snapshot)})
		q.Pop()
	}
}
