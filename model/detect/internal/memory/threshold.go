package memory

import (
	"math"
	"sort"
)

const (
	// defaultRate is the peaks a day that give the two events which the sensitivity 0.5 aims at.
	// Some give more than one.
	defaultRate = 1.7
	// A strength that is e times rarer is higher by about tailSlope of itself.
	tailSlope = 0.135
	// The highest peak counts for no more than outlierRatio times the second, so that one true
	// anomaly does not hide the next.
	outlierRatio = 1.5
	// A few days understate how much days differ. So a level that is rarer than any in the
	// record is soon unseenRatio times the highest.
	unseenRatio = 1.4
)

// rateFactor is 1 at the default sensitivity. Each 0.25 more multiplies it by ten.
func rateFactor(sensitivity float64) float64 { return math.Pow(10, 4*(sensitivity-0.5)) }

// rarer returns how much higher a strength is that comes so many times less often.
func rarer(times float64) float32 { return float32(1 + tailSlope*math.Log(times)) }

// Revision changes whenever the thresholds may have. It is never zero.
func (m *Memory) Revision() int { return m.revision }

// Threshold returns the strength from which the cue raises an event. All cues' thresholds
// together spend the events a day that a sensitivity aims at. None is
// under a floor, so a camera where nothing happens raises nothing.
func (a *Account) Threshold(sensitivity float64) float32 {
	factor := rateFactor(sensitivity)
	floor := rarer(1 / factor)
	if a.memory.options.NoRecord || len(a.record.ranked) == 0 {
		return floor
	}
	return max(floor, a.record.level(a.portions()*a.memory.portion(defaultRate*factor, floor)))
}

// portion shares out some events a day. A cue that passes the floor less often than it
// may leaves the rest to the others.
func (m *Memory) portion(budget float64, floor float32) float64 {
	var rate float64
	for range len(m.accounts) + 1 {
		left, taken := budget, 0.0
		for _, a := range m.accounts {
			if most := a.record.rateOver(floor); most < rate*a.portions() {
				left -= most
			} else {
				taken += a.portions()
			}
		}
		if taken == 0 {
			break
		}
		rate = left / taken
	}
	return rate
}

// portions are none for a cue that has stopped reading, as when the network is lost.
func (a *Account) portions() float64 {
	if a.missed > 1 {
		return 0
	}
	portions := max(1, a.series[0].Portions)
	for _, other := range a.memory.accounts {
		if other.missed <= 1 {
			portions = max(portions, a.series[0].Abreast*other.series[0].Portions)
		}
	}
	return portions
}

// rateOver returns how many times a day a strength has been passed.
func (r *record) rateOver(strength float32) float64 {
	count := sort.Search(len(r.ranked), func(i int) bool { return r.ranked[i] <= strength })
	if count == 0 {
		return 0
	}
	return float64(count) / r.days
}

// level returns the strength that is passed so many times a day.
func (r *record) level(rate float64) float32 {
	rank := rate * r.days
	if rank < 1 {
		return r.at(1) * max(float32(min(1/rank, unseenRatio)), rarer(1/rank))
	}
	whole, fraction := math.Modf(rank)
	return r.at(int(whole)) + float32(fraction)*(r.at(int(whole)+1)-r.at(int(whole)))
}

// at returns the peak of a rank from 1. Past the last it is zero.
func (r *record) at(rank int) float32 {
	switch {
	case rank > len(r.ranked):
		return 0
	case rank == 1:
		return min(r.ranked[0], outlierRatio*r.at(2))
	}
	return r.ranked[rank-1]
}
