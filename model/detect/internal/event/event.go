package event

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
)

// An Event is one anomaly, followed over time. Package detect describes its fields.
type Event struct {
	Serial                int
	FirstFrame, LastFrame int
	FirstTime, LastTime   time.Duration
	Cause                 cue.Cause
	Score, SpeedRatio     float32
	Dwell, UnseenFor      time.Duration
	Boxes                 []image.Rectangle
	Zones                 uint64
	Repeat                int
	// Cues has a bit for each cue that has flagged it.
	Cues uint8
}

// A Phase is a step in the life of an event.
type Phase string

// The phases.
const (
	Started Phase = "started"
	Updated Phase = "updated"
	Ended   Phase = "ended"
)

// A Change is an event as it stood when it entered a phase.
type Change struct {
	Phase Phase
	Event
}

// A Patch is one flagged block, or several that lie close together.
type Patch struct {
	Box image.Rectangle
	Sums
	// Score is the highest of the blocks, and Cause and Cell are that block's.
	Score float32
	Cause cue.Cause
	Cell  int
	// ByCause counts the blocks of each cause, and LogSpeedRatios is the sum over those
	// that are too fast.
	ByCause          [cue.Causes]int
	LogSpeedRatios   float32
	Zones            uint64
	Cues             uint8
	Dwell, UnseenFor time.Duration
}

func (p *Patch) merge(q Patch) {
	if q.Score > p.Score {
		p.Score, p.Cause = q.Score, q.Cause
		p.Cell = q.Cell
	}
	p.Box = p.Box.Union(q.Box)
	p.add(q.Sums)
	for cause, blocks := range q.ByCause {
		p.ByCause[cause] += blocks
	}
	p.LogSpeedRatios += q.LogSpeedRatios
	p.Zones |= q.Zones
	p.Cues |= q.Cues
	p.Dwell = max(p.Dwell, q.Dwell)
	p.UnseenFor = max(p.UnseenFor, q.UnseenFor)
}

// A group is the causes that can share an event. A thing that stays is kept apart
// from those that pass it, or its long event would swallow theirs.
type group int

const (
	passing group = iota
	lasting
	untimely
)

func groupOf(c cue.Cause) group {
	switch c {
	case cue.StaysTooLong, cue.UnusualScene:
		return lasting
	case cue.UnusualTime:
		return untimely
	}
	return passing
}

// endAfter returns how long an event waits for more flagged blocks. A scene's
// strength dips as people move about in it, and a visit by night has its pauses.
func endAfter(c cue.Cause) time.Duration {
	switch c {
	case cue.Armed:
		return 2 * time.Second
	case cue.UnusualScene:
		return 30 * time.Second
	case cue.UnusualTime:
		return 10 * time.Minute
	}
	return 3 * time.Second
}

func ofWholeView(c cue.Cause) bool { return c == cue.UnusualScene || c == cue.UnusualTime }
