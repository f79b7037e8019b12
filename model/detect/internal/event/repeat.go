package event

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

const (
	// An event is remembered for repeatWithin after it was last seen.
	repeatWithin = 5 * time.Minute
	// A repeat keeps within samePlace cells of where it was.
	samePlace = 6
	// Where something anchored has been, it takes knownAfter to tell another thing from it: one
	// that does not go to and fro.
	knownAfter = 1500 * time.Millisecond
	// Something is anchored if it has turned round anchoredTurns times, and less than
	// anchoredDrift of its movement is in one direction.
	anchoredTurns, anchoredDrift = 3, 0.5
	// Two things are alike within likeShade grey levels, and likeSpeed times each other's speed.
	likeShade, likeSpeed = 28, 2.5
	// Two things that pass are alike if neither has sizeRatio times the other's blocks.
	sizeRatio = 2
)

// A likeness sums up an event, so that it can be known again.
type likeness struct {
	// area encloses all its blocks, and size is the most that one frame had.
	area image.Rectangle
	size int
	sums Sums
}

// Sums are over flagged blocks.
type Sums struct {
	Blocks int
	// Shade is how much brighter they are than the background, in grey levels.
	Shade float32
	// Moving counts those with a velocity. VX, VY and Speed are in pixels a second.
	Moving        int
	VX, VY, Speed float32
}

func (s *Sums) add(other Sums) {
	s.Blocks += other.Blocks
	s.Moving += other.Moving
	s.Shade += other.Shade
	s.VX += other.VX
	s.VY += other.VY
	s.Speed += other.Speed
}

func (s *Sums) meanSpeed() float32 { return s.Speed/float32(max(s.Moving, 1)) + flow.SpeedNoise }

func (l *likeness) add(other likeness) {
	l.area, l.size = l.area.Union(other.area), max(l.size, other.size)
	l.sums.add(other.sums)
}

// A sway follows whether something moves to and fro, like a web or a flag.
type sway struct {
	// vx and vy are summed over the latest frame in which it moved.
	vx, vy float32
	turns  int
}

func (s *sway) add(frame Sums) {
	if frame.Moving == 0 {
		return
	}
	if s.vx*frame.VX+s.vy*frame.VY < 0 {
		s.turns++
	}
	s.vx, s.vy = frame.VX, frame.VY
}

func (t *track) anchored() bool {
	s := t.sums
	return t.sway.turns >= anchoredTurns && scalar.Sqrt(s.VX*s.VX+s.VY*s.VY) < anchoredDrift*s.Speed
}

// looksLike compares the means of two events' blocks.
func (l *likeness) looksLike(other *likeness) bool {
	own, others := float32(l.sums.Blocks), float32(other.sums.Blocks)
	a, b := l.sums.meanSpeed(), other.sums.meanSpeed()
	return max(a, b) <= likeSpeed*min(a, b) && scalar.Abs(l.sums.Shade/own-other.sums.Shade/others) <= likeShade
}

// A precedent is a recent event, with its repeats so far.
type precedent struct {
	likeness
	cause    *Cause
	last     time.Duration
	repeats  int
	anchored bool
	// settled says that it was a change for good.
	settled bool
}

// nextRepeat returns the number of its next repeat, or zero if p is nil.
func (p *precedent) nextRepeat() int {
	if p == nil {
		return 0
	}
	return p.repeats + 1
}

// precedentOf returns a recent event that a track is like so far, or nil.
func (e *Tracker) precedentOf(t *track) *precedent {
	for i := range e.precedents {
		p := &e.precedents[i]
		switch {
		case p.size == 0 || t.FirstTime-p.last > repeatWithin || p.cause.Group != t.Cause.Group:
		case !t.area.In(widened(p.area, samePlace)):
		case p.anchored && (t.sway.turns >= anchoredTurns || (t.Serial == 0 && t.LastTime-t.FirstTime < knownAfter)):
			return p
		case !t.looksLike(&p.likeness):
		case p.anchored, p.cause == t.Cause && t.size < sizeRatio*p.size && p.size < sizeRatio*t.size:
			return p
		}
	}
	return nil
}

// isEcho reports whether a track is only more of a change that has been said.
func (e *Tracker) isEcho(t *track) bool {
	const within = 24 * time.Hour
	return slices.ContainsFunc(e.precedents[:], func(p precedent) bool {
		shared := p.area.Intersect(t.area).Size()
		return p.settled && p.cause.Group == t.Cause.Group && p.cause.Precedence > t.Cause.Precedence &&
			t.FirstTime-p.last < within && 2*shared.X*shared.Y >= t.area.Dx()*t.area.Dy()
	})
}

// remember makes a track that has ended a precedent, or adds it to its own.
func (e *Tracker) remember(t *track) {
	p := e.precedentOf(t)
	if p != nil {
		p.add(t.likeness)
		p.repeats++
		p.anchored = p.anchored || t.anchored()
		p.last = t.LastTime
		return
	}
	p = &e.precedents[0]
	for i := range e.precedents {
		if other := &e.precedents[i]; other.size == 0 || (p.size > 0 && other.last < p.last) {
			p = other
		}
	}
	*p = precedent{likeness: t.likeness, cause: t.Cause, last: t.LastTime, anchored: t.anchored()}
	p.settled = t.Cause.Settles > 0 && t.Dwell >= t.Cause.Settles
}
