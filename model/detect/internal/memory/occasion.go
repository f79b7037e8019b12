package memory

import (
	"slices"
	"time"
)

// An occasion is an hour of footage. Its field names are stored.
type occasion struct {
	// Hour counts from 1970 by the clock on the wall if Timed, so that 08:00 is the same hour
	// in summer and in winter. Otherwise it counts the view's age, from 1.
	Hour  int
	Timed bool
}

func occasionAt(age time.Duration, clock time.Time) occasion {
	if clock.Unix() <= 0 {
		return occasion{Hour: 1 + int(age/time.Hour)}
	}
	_, offset := clock.Zone()
	return occasion{Hour: int((clock.Unix() + int64(offset)) / 3600), Timed: true}
}

// turnTo ends the present occasion, unless it is the next.
func (m *Memory) turnTo(next occasion) {
	if next == m.present {
		return
	}
	if m.present != (occasion{}) {
		m.file()
	}
	if m.present.Timed && next.Hour-m.present.Hour >= 24 { // the footage's day has a gap of days in it
		m.tally.Spent = 0
	}
	m.present, m.isDisregarded, m.tally.spentEarlier = next, false, m.tally.Spent
	m.allowAll()
}

// file adds the present occasion to those that are over.
func (m *Memory) file() {
	full := len(m.occasions) == keptOccasions
	if full {
		m.occasions = slices.Delete(m.occasions, 0, 1)
	}
	m.occasions = append(m.occasions, m.present)
	for s := range m.eachSeries {
		if full {
			s.Peaks = slices.Delete(s.Peaks, 0, len(s.Present))
		}
		if m.isDisregarded {
			clear(s.Present)
		}
		for _, peak := range s.Present {
			s.Peaks = append(s.Peaks, levelOf(peak))
		}
		clear(s.Present)
		if s.Intermittent && !s.isMeasured {
			s.Watched = max(0, min(s.Watched, keptDays*day)-time.Hour)
		}
		s.isMeasured = false
		s.AssumedFor = max(s.AssumedFor-1, 0)
		if s.AssumedFor == 0 {
			clear(s.Assumed)
		}
	}
}

func (m *Memory) eachSeries(yield func(*series) bool) {
	for _, a := range m.accounts {
		for _, s := range a.series {
			if !yield(s) {
				return
			}
		}
	}
}

func weekday(hour int) time.Weekday { return (time.Thursday + time.Weekday(hour/24)) % 7 }

func isWeekend(day time.Weekday) bool { return day == time.Saturday || day == time.Sunday }

// alike lists ways in which two days can be of one kind, the narrowest first.
var alike = [...]func(a, b time.Weekday) bool{
	func(a, b time.Weekday) bool { return a == b || !isWeekend(a) && !isWeekend(b) },
	func(a, b time.Weekday) bool { return isWeekend(a) == isWeekend(b) },
	func(_, _ time.Weekday) bool { return true },
}

// daysBefore returns how many days before another an occasion was, if it was within an
// hour of the same time on a day of the same kind. That much covers a change of the clocks.
func (o occasion) daysBefore(other occasion, same func(a, b time.Weekday) bool) (days int, ok bool) {
	late := ((o.Hour-other.Hour+1)%24+24)%24 - 1
	days = (other.Hour - o.Hour + late) / 24
	return days, o.Timed && other.Timed && late <= 1 && same(weekday(other.Hour), weekday(o.Hour-late))
}

// ByHour returns how much goes on in each hour of the day, as a share of the busiest one's,
// or −1 for an hour that has not been watched. It is nil if no measure goes by the hour.
func (m *Memory) ByHour() []float32 {
	for s := range m.eachSeries {
		if s.ByHour {
			return m.byHour(s)
		}
	}
	return nil
}

func (m *Memory) byHour(s *series) []float32 {
	means, counts := make([]float32, 24), make([]float32, 24)
	add := func(o occasion, peak func(place int) float32) {
		if !o.Timed {
			return
		}
		var total float32
		for place := range s.Present {
			total += peak(place)
		}
		hour := o.Hour % 24
		counts[hour]++
		means[hour] += (total - means[hour]) / counts[hour]
	}
	for i, o := range m.occasions {
		add(o, func(place int) float32 { return valueOf(s.Peaks[i*len(s.Present)+place]) })
	}
	add(m.present, func(place int) float32 { return s.Present[place] })
	busiest := max(slices.Max(means), s.Least)
	for hour := range means {
		means[hour] /= busiest
		if counts[hour] == 0 {
			means[hour] = -1
		}
	}
	return means
}
