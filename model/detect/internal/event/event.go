package event

import (
	"image"
	"time"
)

// An Event is one anomaly, followed over time. Package detect describes its fields.
type Event struct {
	// Wanted says that one of its patches was.
	Wanted                bool
	Serial                int
	FirstFrame, LastFrame int
	FirstTime, LastTime   time.Duration
	Cause                 *Cause
	Score, SpeedRatio     float32
	Dwell, UnseenFor      time.Duration
	Boxes                 []image.Rectangle
	Zones                 uint64
	Repeat                int
	// Labels is replaced, and never changed.
	Labels []string
	// Blocks is the most that it has had together in one frame.
	Blocks int
	// Area encloses all its blocks so far, and Cues has a bit for each cue that has flagged one.
	Area image.Rectangle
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

// A Patch is one flagged block, or several of one cause that lie close together.
type Patch struct {
	Box   image.Rectangle
	Cause *Cause
	Sums
	// Score is the highest of the blocks, and Cell is that block's.
	Score float32
	Cell  int
	// Weight is the sum of their scores. LogSpeedRatios is a sum over the Fast ones that have one.
	Weight, LogSpeedRatios float32
	Fast                   int
	Zones                  uint64
	Cues                   uint8
	// Wanted says that a person has asked to be told of its like.
	Wanted bool
	// Stay, if positive, is how long ago the thing came or went.
	Stay, UnseenFor time.Duration
}

func (p *Patch) merge(q Patch) {
	p.Wanted = p.Wanted || q.Wanted
	if q.Score > p.Score {
		p.Score, p.Cell = q.Score, q.Cell
	}
	p.Box = p.Box.Union(q.Box)
	p.add(q.Sums)
	p.Weight += q.Weight
	p.LogSpeedRatios += q.LogSpeedRatios
	p.Fast += q.Fast
	p.Zones |= q.Zones
	p.Cues |= q.Cues
	p.Stay = max(p.Stay, q.Stay)
	p.UnseenFor = max(p.UnseenFor, q.UnseenFor)
}
