package memory

import (
	"slices"
	"time"
)

const (
	// What is usual comes about once in hoursPerOccasion, as far as a measure lets it. So a strength
	// means the same in a short history as in a long one.
	hoursPerOccasion = 16
	// A peak is an occasion of its own if it tops the apart hours on either side, so
	// that something which lasts counts once.
	apart = 2
	// leastDays is how many days of a kind must be known before the hour is gone by.
	leastDays = 3
)

func (m *Memory) allowAll() {
	for s := range m.eachSeries {
		m.allow(s)
	}
}

// allow works out how much of a measure each place is allowed.
func (m *Memory) allow(s *series) {
	usual := s.allowed
	clear(usual)
	s.known = s.Watched >= s.Needs
	switch {
	case s.ByHour:
		s.known = m.usualByHour(s, usual) && s.known
	case !m.options.NoOccasions:
		s.recurring(usual, s.rank(m.hoursOf(s)/hoursPerOccasion))
	}
	for place, assumed := range s.Assumed {
		usual[place] = max(usual[place], assumed)
	}
	highest := slices.Max(usual)
	for place, own := range usual {
		s.allowed[place] = s.allowing(s.shared(own, highest), s.Margin)
	}
	s.allowMarked(m.present)
}

// hoursOf returns how many of the occasions have had a measure.
func (m *Memory) hoursOf(s *series) int {
	if s.Intermittent {
		return min(len(m.occasions), int(s.Watched/time.Hour))
	}
	return len(m.occasions)
}

// shared draws a place's value towards the highest.
func (m *Measure) shared(own, highest float32) float32 { return own + m.Share*(highest-own) }

// rank returns on how many occasions a value must be reached, given how many the history calls for.
func (s *series) rank(wanted int) int { return min(max(wanted, s.Fewest), s.Most) }

// recurring sets the highest value that each place has reached on so many occasions.
func (s *series) recurring(usual []float32, rank int) {
	places := len(usual)
	for place := range usual {
		var highest ranking
		for i := place; i < len(s.Peaks); i += places {
			if s.Peaks[i] > highest[rank-1] && s.standsAlone(i, places) {
				highest.add(s.Peaks[i])
			}
		}
		usual[place] = valueOf(highest[rank-1])
	}
}

// standsAlone reports whether a peak tops those of its place in the hours around.
// Of equal ones the first counts.
func (s *series) standsAlone(i, places int) bool {
	for step := places; step <= apart*places; step += places {
		if (i >= step && s.Peaks[i-step] >= s.Peaks[i]) || (i+step < len(s.Peaks) && s.Peaks[i+step] > s.Peaks[i]) {
			return false
		}
	}
	return true
}

// usualByHour sets what each place has reached at about this time on earlier days. It takes
// the narrowest kind of day of which there are enough, and reports whether there is one.
func (m *Memory) usualByHour(s *series, usual []float32) bool {
	// What is more than any hour has seen is no matter of the hour.
	s.recurring(usual, s.Most)
	s.ceiling = slices.Max(usual)
	for _, same := range alike {
		var rows [keptDays + 1][]int
		var room [keptDays + 1][3]int
		for i, o := range m.occasions {
			if days, ok := o.daysBefore(m.present, same); ok && days > 0 && days <= keptDays &&
				len(rows[days]) < len(room[days]) {
				room[days][len(rows[days])] = i
				rows[days] = room[days][:len(rows[days])+1]
			}
		}
		watched := slices.DeleteFunc(rows[:], func(hours []int) bool { return len(hours) < 2 })
		if len(watched) >= leastDays {
			s.onDays(usual, watched)
			return true
		}
	}
	return false
}

// onDays sets the value that each place has reached on enough of some days, given the
// occasions of each.
func (s *series) onDays(usual []float32, days [][]int) {
	for place := range usual {
		var highest ranking
		for _, occasions := range days {
			var peak level
			for _, i := range occasions {
				peak = max(peak, s.Peaks[i*len(usual)+place])
			}
			highest.add(peak)
		}
		usual[place] = valueOf(highest[s.rank(len(days)/leastDays)-1])
	}
}

// A ranking holds the highest of some levels, in falling order.
type ranking [keptDays]level

func (r *ranking) add(l level) {
	for i, held := range r {
		r[i], l = max(held, l), min(held, l)
	}
}
