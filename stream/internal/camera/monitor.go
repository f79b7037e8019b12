package camera

import (
	"cmp"
	"context"
	"image"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/render"
)

// A Reading is how a camera is doing.
type Reading struct {
	// At is when the camera took it. One that runs does so twice a second.
	At time.Time
	// MovedAt is when its view last changed, and TimeZone names its own, if one is set.
	MovedAt  time.Time
	TimeZone string
	// State and Detail are those of the camera's latest status message, if any.
	State, Detail string
	// Slow is that message's too, and Cues names those that are watching.
	Slow bool
	Cues []string
	// Learning names those that have yet to see enough, and is nil until there is a detector to ask.
	Learning []string
	// PictureAt is when the latest picture came, and Period about the time between two, once that is known.
	PictureAt time.Time
	Period    time.Duration
	// Outage is why no frames are coming, even while the camera is paused.
	Outage string
	// Advice says what to do about the outage.
	Advice string
	// Progress is that of the warm-up, from 0 to 1.
	Progress float64
	// History is how much footage of its present view the camera has learned from.
	History time.Duration
	// Score and Size are the latest frame's. Lag is from its arrival to its verdict.
	Score float32
	Size  image.Point
	Lag   time.Duration
	// Alerting says that an event is open.
	Alerting bool
	// Masked says that all of the picture is, and Dark that it is too dark to see anyone.
	Masked, Dark bool
	// Hidden are the zones that lie wholly under masks.
	Hidden detect.ZoneSet
	// Missed is the time in which it was said to be watching, but had no pictures. Unsteady is the status's.
	Missed   time.Duration
	Unsteady bool

	// Frames, Dropped, Refits and Events count from the monitor's start.
	Frames, Dropped, Refits, Events int64
	// Spent is the time by stage: those of package detect, between "decode" and "publish".
	Spent map[string]time.Duration
	// Muted counts the repeats that raised no event.
	Muted int64
}

// A Monitor lets other goroutines look at a running camera. Only Inspect ever
// waits for the camera.
type Monitor struct {
	shot atomic.Pointer[timedShot]
	// looking asks the decoder for pictures, from lookedAt for lookFor.
	looking  atomic.Bool
	lookedAt atomic.Pointer[time.Time]

	mu      sync.Mutex
	reading Reading

	// analysing is held by the camera while it works on its detector, which it guards.
	analysing sync.Mutex
	detector  *detect.Detector
	// model is what a camera with no detector yet will start from, and resumed a detector of it to look at.
	model   *detect.Model
	resumed *detect.Detector
}

// Read returns the latest reading.
func (m *Monitor) Read() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.reading
	r.Spent = maps.Clone(r.Spent)
	return r
}

func (m *Monitor) show(r Reading) {
	m.mu.Lock()
	defer m.mu.Unlock()
	spent := m.reading.Spent
	if spent == nil {
		spent = map[string]time.Duration{}
	}
	maps.Copy(spent, r.Spent)
	r.Spent = spent
	m.reading = r
}

// lookFor is how long pictures are made after someone has looked at one.
const lookFor = 3 * time.Second

type timedShot struct {
	render.Shot
	at time.Time
}

// Shot returns the latest picture with its flagged blocks. It has none before the first, or
// if the camera gathers no evidence. Pictures may be made only while someone looks, so the
// first after a pause can be half a minute old.
func (m *Monitor) Shot() render.Shot {
	m.lookedAt.Store(new(time.Now()))
	m.looking.Store(true)
	if shot := m.shot.Load(); shot != nil {
		return shot.Shot
	}
	return render.Shot{}
}

// AwaitShot has pictures made, and waits a moment for a recent one if frames are coming fast.
func (m *Monitor) AwaitShot(ctx context.Context) {
	const recent, longestWait = 500 * time.Millisecond, 800 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	m.Shot()
	_ = async.Retry(ctx, recent/10, func() error {
		shot, reading := m.shot.Load(), m.Read()
		if shot != nil && time.Since(shot.at) > recent && reading.Outage == "" && !reading.Slow {
			return errNoFrames
		}
		return nil
	})
}

func (m *Monitor) expireLooking(now time.Time) {
	if at := m.lookedAt.Load(); at != nil && now.Sub(*at) > lookFor {
		m.looking.Store(false)
	}
}

// hold needs the analysing lock. The model counts only if there is no detector.
func (m *Monitor) hold(detector *detect.Detector, model *detect.Model) {
	if detector != nil {
		model = nil
	}
	if model != m.model {
		m.resumed = nil
	}
	m.detector, m.model = detector, model
}

// Inspect calls look between two frames, if the camera has a detector or a model. Look must
// be quick, and only read.
func (m *Monitor) Inspect(look func(*detect.Detector)) {
	m.analysing.Lock()
	defer m.analysing.Unlock()
	if m.model != nil && m.resumed == nil {
		m.resumed, _ = detect.Resume(m.model, m.model.Settings()) // the camera will say why it cannot
	}
	if detector := cmp.Or(m.detector, m.resumed); detector != nil {
		look(detector)
	}
}
