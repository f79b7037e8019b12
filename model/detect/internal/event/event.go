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
	Dwell                 time.Duration
	Boxes                 []image.Rectangle
	Zones                 uint64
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
	Box    image.Rectangle
	Blocks int
	// Score is the highest of the blocks, and Cause is that block's.
	Score float32
	Cause cue.Cause
	// LogSpeedRatios is the sum over the blocks.
	LogSpeedRatios float32
	Zones          uint64
	Dwell          time.Duration
}

func (p *Patch) merge(q Patch) {
	if q.Score > p.Score {
		p.Score, p.Cause = q.Score, q.Cause
	}
	p.Box = p.Box.Union(q.Box)
	p.Blocks += q.Blocks
	p.LogSpeedRatios += q.LogSpeedRatios
	p.Zones |= q.Zones
	p.Dwell = max(p.Dwell, q.Dwell)
}
