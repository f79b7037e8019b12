package memory

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

// markedMargin is by how much a value that was marked normal must be passed, at least.
const markedMargin = 1.5

// What was asked for is told from wantedShare of its value, since no two passages are quite alike.
const wantedShare = 0.7

// A Verdict holds the peaks of one event, for a person to call normal or to ask for. Its field names
// are stored.
type Verdict struct {
	// Peaks has a value for each place, by the name of each measure that was flagged.
	Peaks map[string][]float32
	When  occasion
}

// A mark is a verdict on one measure.
type mark struct {
	peaks []float32
	when  occasion
}

// A flag is the highest value in the latest run of flagged ones at a place, which was
// last at some footage.
type flag struct {
	peak float32
	last time.Duration
}

// Flag notes that a value is part of an event. Runs of them are parted by a gap.
func (a *Account) Flag(measure int, cells image.Rectangle, value float32, gap time.Duration) {
	s, now := a.series[measure], a.memory.footage
	for place := range a.memory.places.within(cells) {
		f := &s.flagged[place]
		if now-f.last > gap {
			f.peak = 0
		}
		*f = flag{max(f.peak, value), now}
	}
}

// Recall adds to a verdict what the cue has flagged among some cells, in the latest footage.
func (a *Account) Recall(v *Verdict, cells image.Rectangle, latest time.Duration) {
	v.When = a.memory.present
	for measure, s := range a.series {
		for place := range a.memory.places.within(cells) {
			if f := s.flagged[place]; f.peak > 0 && a.memory.footage-f.last <= latest {
				v.row(a.series[measure].Name, len(s.flagged))[place] = f.peak
			}
		}
	}
}

func (v *Verdict) row(measure string, places int) []float32 {
	if v.Peaks == nil {
		v.Peaks = map[string][]float32{}
	}
	if v.Peaks[measure] == nil {
		v.Peaks[measure] = make([]float32, places)
	}
	return v.Peaks[measure]
}

// Add puts a measure's peaks in a verdict, given that of each cell.
func (v *Verdict) Add(grid core.Grid, measure string, peak func(cell int) float32) {
	p := newPlaces(grid)
	p.raise(v.row(measure, p.count()), peak)
}

// At sets when the event was.
func (v *Verdict) At(clock time.Time) { v.When = occasionAt(0, clock) }

// raise lifts the value of each place to the highest of its cells.
func (p *places) raise(values []float32, of func(cell int) float32) {
	for cell, place := range p.of {
		values[place] = max(values[place], of(cell))
	}
}

// Trust replaces the verdicts that count: what is normal, and what is always to be told. They are
// no part of what is stored or forgotten.
func (m *Memory) Trust(normal, wanted []Verdict) {
	for s := range m.eachSeries {
		s.marks, s.wishes = s.marksOf(normal), s.marksOf(wanted)
	}
	m.allowAll()
}

func (s *series) marksOf(verdicts []Verdict) (marks []mark) {
	for _, v := range verdicts {
		if peaks := v.Peaks[s.Name]; len(peaks) == len(s.allowed) && core.InRange(peaks) {
			marks = append(marks, mark{slices.Clone(peaks), v.When})
		}
	}
	return marks
}

// Wanted returns how a value at a cell stands to the least that a person has asked to be told of
// there, or 0. However often that has been seen, it is told from 1.
func (a *Account) Wanted(measure, cell int, value float32) (ratio float32) {
	s := a.series[measure]
	for _, m := range s.wishes {
		if peak := m.peaks[a.memory.places.of[cell]]; peak > 0 && s.isTimely(m, a.memory.present) {
			ratio = max(ratio, value/(wantedShare*peak))
		}
	}
	return ratio
}

// Cite adds a value that was measured over some cells to a verdict.
func (a *Account) Cite(v *Verdict, measure int, cells image.Rectangle, value float32) {
	v.When = a.memory.present
	row := v.row(a.series[measure].Name, a.memory.places.count())
	for place := range a.memory.places.within(cells) {
		row[place] = max(row[place], value)
	}
}

func (s *series) isTimely(m mark, now occasion) bool {
	if !s.ByHour {
		return true
	}
	_, timely := m.when.daysBefore(now, alike[0])
	return timely
}

func (s *series) allowMarked(now occasion) {
	for _, m := range s.marks {
		if !s.isTimely(m, now) {
			continue
		}
		highest := slices.Max(m.peaks)
		for place, peak := range m.peaks {
			if s.ByHour { // it is the hour that was marked, not the place
				peak = highest
			}
			s.allowed[place] = max(s.allowed[place], s.allowing(s.shared(peak, highest), max(s.Margin, markedMargin)))
		}
	}
}
