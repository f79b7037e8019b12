package memory

import (
	"math"
	"time"
)

// A Measure is one quantity that a cue reads, and how to tell what is usual of it.
type Measure struct {
	// Name is stored.
	Name string
	// A place is allowed Margin times what is usual there, and Least if that is more. With Slack
	// it is allowed the two together.
	Least, Margin float32
	Slack         bool
	// What is usual at a place is drawn by Share towards the highest: what one place often
	// sees is no great surprise at another.
	Share float32
	// Steepness makes a strength rise faster than the value, for a measure that is
	// often near its limit and seldom past it.
	Steepness float32
	// A value is usual once a place has reached it on Fewest occasions. As the history
	// grows that rises to Most.
	Fewest, Most int
	// ByHour counts only the occasions at about this time, on days of this kind.
	ByHour bool
	// Needs is how much footage it takes to be judged at all.
	Needs time.Duration
	// Rehearses is for how much more it only sets its threshold, and raises nothing.
	Rehearses time.Duration
	// For the first Trusting of its footage, whatever has been seen is usual. That suits a
	// measure which has no meaning until it is compared.
	Trusting time.Duration
	// Portions, if over one, is how many of the day's events its cue has for each of another's.
	// Abreast is what share it has, at least, of the most that any cue has.
	Portions, Abreast float64
	// Intermittent says that there may be hours in which it is not measured. Those count
	// against its footage, as they push its peaks out of the memory.
	Intermittent bool
}

// allowing returns what a value that is usual allows, by some margin.
func (m *Measure) allowing(usual, margin float32) float32 {
	if m.Slack {
		return m.Least + margin*usual
	}
	return max(m.Least, margin*usual)
}

// A value is trusted after one to two of trustAfter, or something that comes slowly
// nearer would keep raising its own limit.
const trustAfter = 20 * time.Second

// A series is the history of one measure. Its slices have a value for each place.
type series struct {
	Measure
	history
	// newer and older hold the values that wait to be assumed.
	newer, older []float32
	// marks are of the events that a person has called normal, wishes of those that are always
	// to be told, and flagged of the latest ones.
	marks, wishes []mark
	flagged       []flag
	// isMeasured says that it has been, in the present occasion.
	isMeasured bool

	// known, allowed and ceiling follow from the rest.
	known   bool
	allowed []float32
	ceiling float32
}

// A history is what is stored of a series. Its field names are part of the format.
type history struct {
	// Peaks has a row for each occasion that is over, and Present is the row of this one.
	Peaks   []level
	Present []float32
	// Assumed is usual without having recurred, for AssumedFor more occasions.
	Assumed    []float32
	AssumedFor int
	Watched    time.Duration
}

func newSeries(m Measure, places int) *series {
	row := func() []float32 { return make([]float32, places) }
	s := &series{
		Measure: m, history: history{Peaks: make([]level, 0, keptOccasions*places), Present: row(), Assumed: row()},
		newer: row(), older: row(), flagged: make([]flag, places), allowed: row(),
		known: m.Needs == 0 && !m.ByHour, ceiling: math.MaxFloat32,
	}
	for place := range s.allowed {
		s.allowed[place] = m.Least
	}
	return s
}

// watch counts some footage, and reports whether what is allowed may have changed.
func (s *series) watch(elapsed time.Duration) (changed bool) {
	s.isMeasured = true
	before := s.Watched
	s.Watched += elapsed
	if before < s.Needs && s.Watched >= s.Needs {
		s.assume(s.older)
		s.assume(s.newer)
		return true
	}
	if before >= s.Trusting || before/trustAfter == s.Watched/trustAfter {
		return false
	}
	s.assume(s.older)
	s.newer, s.older = s.older, s.newer
	clear(s.newer)
	return true
}

func (s *series) assume(values []float32) {
	for place, value := range values {
		s.Assumed[place] = max(s.Assumed[place], value)
	}
	s.AssumedFor = max(s.AssumedFor, int((s.Trusting-s.Watched)/time.Hour)+1)
}

// A level is a value to within 3%, on a logarithmic scale. Zero stands for next to nothing.
type level = uint8

const levelsPerDoubling, levelOfOne = 12, 128

func levelOf(value float32) level {
	if value <= 0 {
		return 0
	}
	return level(min(max(math.Round(levelOfOne+levelsPerDoubling*math.Log2(float64(value))), 0), math.MaxUint8))
}

func valueOf(l level) float32 {
	if l == 0 {
		return 0
	}
	return float32(math.Exp2((float64(l) - levelOfOne) / levelsPerDoubling))
}
