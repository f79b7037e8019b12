// Package memory is the only judge of what is usual. Cues measure, and it says how
// far each value stands out.
//
// It keeps the peak of every [Measure] at each place, for each hour of the latest four
// weeks. What a place has reached on enough separate occasions is usual there, and a
// value over what that allows is a strength. It also keeps each cue's peaks of strength,
// and from them sets the threshold that gives a camera its share of events a day.
package memory

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

const (
	day = 24 * time.Hour
	// keptDays is how much footage is remembered. Nothing is forgotten in any other way.
	keptDays      = 28
	keptOccasions = keptDays * 24
)

// Options leave parts of the memory out, for study.
type Options struct {
	// NoOccasions allows every place the least, whatever it has seen.
	NoOccasions bool
	// NoRecord sets thresholds as if no peak had ever been seen.
	NoRecord bool
}

// A Memory is that of one view.
type Memory struct {
	options  Options
	places   places
	accounts []*Account
	// occasions are the hours that are over, oldest first.
	occasions        []occasion
	present          occasion
	isDisregarded    bool
	footage          time.Duration
	tally            tally
	passing, lasting echo
	// revision counts the changes to the thresholds.
	revision int
}

// New returns a memory of nothing.
func New(grid core.Grid, o Options) *Memory {
	return &Memory{
		options: o, places: newPlaces(grid), occasions: make([]occasion, 0, keptOccasions), revision: 1,
		passing: echo{factor: passingEcho}, lasting: echo{factor: lastingEcho},
	}
}

// An Account is one cue's part of a memory.
type Account struct {
	memory *Memory
	name   string
	series []*series
	record record
	// steps holds the threshold at each step of sensitivity, as of a revision.
	steps    [Steps]float32
	revision int
	// missed counts the frames since it was last closed.
	missed int
}

// Open starts an account. Its methods know a measure by its index among these.
func (m *Memory) Open(name string, measures []Measure) *Account {
	a := &Account{memory: m, name: name, record: newRecord()}
	for _, measure := range measures {
		a.series = append(a.series, newSeries(measure, m.places.count()))
	}
	m.accounts = append(m.accounts, a)
	return a
}

// Advance starts a frame that is learned from, given the view's age and the time on its
// clock, which may be zero.
func (m *Memory) Advance(elapsed, age time.Duration, clock time.Time) {
	m.turnTo(occasionAt(age, clock))
	m.tally.advance(elapsed)
	m.footage += elapsed
	for _, a := range m.accounts {
		a.missed++
	}
}

// Disregard has nothing of the present occasion become usual, nor raise a threshold.
func (m *Memory) Disregard() {
	m.isDisregarded = true
	for _, a := range m.accounts {
		a.record.Peak = 0
	}
}

// Footage returns how much the memory has been shown.
func (m *Memory) Footage() time.Duration { return m.footage }

// Note takes in a value that was measured over some cells.
func (a *Account) Note(measure int, cells image.Rectangle, value float32) {
	s := a.series[measure]
	for place := range a.memory.places.within(cells) {
		s.Present[place] = max(s.Present[place], value)
		if s.Watched < s.Trusting {
			s.newer[place] = max(s.newer[place], value)
		}
	}
}

// Strength returns how far a value at a cell stands out. It is 1 at the most that is
// allowed there, and 0 until the measure is known.
func (a *Account) Strength(measure, cell int, value float32) float32 {
	s := a.series[measure]
	if !s.known {
		return 0
	}
	ratio := min(value, s.ceiling) / s.allowed[a.memory.places.of[cell]]
	return max(0, ratio+s.Steepness*(ratio-1))
}

// Usual returns about how much of a measure is usual at a cell.
func (a *Account) Usual(measure, cell int) float32 {
	// Most of what passes is well under the most that is allowed.
	const headroom = 1.5
	return a.series[measure].allowed[a.memory.places.of[cell]] / headroom
}

// Close ends a frame, in which the cue's strength held at a level.
func (a *Account) Close(level float32, elapsed time.Duration) {
	a.missed = 0
	if a.memory.isDisregarded {
		level = 0
	}
	if a.Known() && a.record.add(level, elapsed) {
		a.memory.revision++
	}
	for _, s := range a.series {
		if s.watch(elapsed) {
			a.memory.allow(s)
		}
	}
}

// Known reports whether enough has been seen to judge any of the cue's measures.
func (a *Account) Known() bool {
	for _, s := range a.series {
		if s.known {
			return true
		}
	}
	return false
}

// Rehearsing reports whether the cue is to raise nothing yet, even if it is known.
func (a *Account) Rehearsing() bool {
	isEarly := func(s *series) bool { return s.Rehearses > 0 && s.Watched < s.Needs+s.Rehearses }
	return slices.ContainsFunc(a.series, isEarly)
}

// UnseenFor returns how long the cue has been watched without reaching a strength.
func (a *Account) UnseenFor(strength float32) time.Duration { return a.record.unseenFor(strength) }
