package memory

import "time"

const (
	// Steps is the number of sensitivities, evenly from 0 to 1, at which events are counted.
	Steps       = 21
	talliedDays = 7
)

// A tally counts the events that each sensitivity would have raised. Its field names are stored.
type tally struct {
	// Counts is a ring of the latest days of footage, of which there has been Footage.
	Counts  [talliedDays][Steps]int
	Footage time.Duration
	// Spent counts the events that were raised in the latest of those days, and spentEarlier those before this hour.
	Spent        int
	spentEarlier int
}

func (t *tally) today() *[Steps]int { return &t.Counts[t.Footage/day%talliedDays] }

func (t *tally) advance(elapsed time.Duration) {
	before := t.today()
	t.Footage += elapsed
	if t.today() != before {
		clear(t.today()[:])
		t.Spent, t.spentEarlier = 0, 0
	}
}

// Episodes follows the events that one group of causes would have open at each step of
// sensitivity. It holds the footage at which each would end.
type Episodes [Steps]time.Duration

// Tally counts the events that a strength would start. One lasts while the strength holds
// at a share of its threshold, with gaps of up to some patience.
func (a *Account) Tally(open *Episodes, strength, share float32, patience time.Duration) {
	m := a.memory
	if a.revision != m.revision {
		a.revision = m.revision
		for step := range a.steps {
			a.steps[step] = a.Threshold(float64(step) / (Steps - 1))
		}
	}
	for step := Steps - 1; step >= 0 && strength > share*a.steps[step]; step-- {
		if m.footage >= open[step] {
			if strength <= a.steps[step] {
				continue
			}
			m.tally.today()[step]++
		}
		open[step] = m.footage + patience
	}
}

// Raised returns how many events each step of sensitivity would have raised in the latest
// footage, and how much that is: up to a week.
func (m *Memory) Raised() (counts []int, footage time.Duration) {
	counts = make([]int, Steps)
	for _, daily := range m.tally.Counts {
		for step, count := range daily {
			counts[step] += count
		}
	}
	return counts, min(m.tally.Footage, (talliedDays-1)*day+m.tally.Footage%day)
}
