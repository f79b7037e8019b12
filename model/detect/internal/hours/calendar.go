package hours

import "time"

const (
	slotLength  = 30 * time.Minute
	slotsPerDay = 48
	keptDays    = 42
	// leeway is by how many slots a habit may come early or late. It covers a change
	// of the clocks too, for what follows the sun.
	leeway = 2
	// leastDays is how many days must be known, of a kind, before they are gone by.
	leastDays = 3
	// From trimmedDays on the busiest day is left out, so that what happened once
	// stays unusual.
	trimmedDays = 6
)

// A slot numbers a half hour by the clock on the wall, from 1970. So 08:00 is the
// same slot of the day in summer and in winter.
type slot int

const noSlot slot = 0

func slotAt(clock time.Time) slot {
	_, offset := clock.Zone()
	return max(noSlot, slot((clock.Unix()+int64(offset))/int64(slotLength.Seconds())))
}

func (s slot) weekday() time.Weekday {
	return (time.Thursday + time.Weekday(s/slotsPerDay)) % 7
}

func isWeekend(day time.Weekday) bool { return day == time.Saturday || day == time.Sunday }

// alike lists ways in which two days can be of one kind, the narrowest first.
var alike = [...]func(a, b time.Weekday) bool{
	func(a, b time.Weekday) bool { return a == b || !isWeekend(a) && !isWeekend(b) },
	func(a, b time.Weekday) bool { return isWeekend(a) == isWeekend(b) },
	func(_, _ time.Weekday) bool { return true },
}

// An entry is the highest activity of one slot. Its field names are stored.
type entry struct {
	Slot slot
	Peak activity
}

// A calendar is a ring of the latest weeks' entries.
type calendar []entry

func (c calendar) note(s slot, a activity) {
	e := &c[int(s)%len(c)]
	if e.Slot != s {
		*e = entry{Slot: s}
	}
	e.Peak.raise(a)
}

// peak returns the highest activity from one slot to another, and whether most of
// that time was watched.
func (c calendar) peak(first, last slot) (peak activity, watched bool) {
	var found slot
	for s := max(first, noSlot+1); s <= last; s++ {
		e := &c[int(s)%len(c)]
		if e.Slot != s {
			continue
		}
		found++
		peak.raise(e.Peak)
	}
	return peak, 2*found > last-first
}

// usual returns the activity at about this time on earlier days of the same kind.
// It takes the narrowest kind of which there are enough days, if there is one.
func (c calendar) usual(s slot) (_ activity, known bool) {
	for _, same := range alike {
		var r ranking
		for day := slot(1); day < keptDays; day++ {
			then := s - day*slotsPerDay
			if peak, watched := c.peak(then-leeway, then+leeway); watched && same(s.weekday(), then.weekday()) {
				r.add(peak)
			}
		}
		if r.days >= leastDays {
			return r.usual(), true
		}
	}
	return activity{}, false
}

// busiest returns the activity that is usual at some time of day.
func (c calendar) busiest(s slot) activity {
	var r ranking
	for day := slot(1); day < keptDays; day++ {
		first := s - day*slotsPerDay
		peak, _ := c.peak(first, first+slotsPerDay-1)
		r.add(peak)
	}
	return r.second
}

// A ranking keeps the two highest activities of some days, for each zone.
type ranking struct {
	days          int
	first, second activity
}

func (r *ranking) add(day activity) {
	r.days++
	for zone, level := range day {
		r.second[zone] = max(r.second[zone], min(r.first[zone], level))
		r.first[zone] = max(r.first[zone], level)
	}
}

func (r *ranking) usual() activity {
	if r.days < trimmedDays {
		return r.first
	}
	return r.second
}
