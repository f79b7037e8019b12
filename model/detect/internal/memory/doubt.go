package memory

import "time"

const (
	// A camera's first hour may be a trial, or all of a recording, so it is taken as it comes.
	trialFor = time.Hour
	// Each event of the first day raises the bar for the next by earlyDoubt, at the default sensitivity.
	earlyDoubt = 0.7
	// For a window after an event that echoes, another needs echoDoubt more.
	echoDoubt = 1
)

// Spend counts an event. One that echoes is of a visit, which tends to give several.
func (m *Memory) Spend(echoes bool) {
	m.spent++
	if echoes {
		m.echoUntil = m.footage + window
	}
}

// Doubt returns by what factor a new event must pass the threshold. The record cannot say that:
// on the first day it is too short, and it counts a window once, however many events that has.
func (m *Memory) Doubt(sensitivity float64, echoes bool) float32 {
	doubt := float32(1)
	if m.footage < trialFor || m.options.NoRecord {
		return doubt
	}
	if m.footage < day {
		doubt += float32(earlyDoubt * float64(m.spent) / rateFactor(sensitivity))
	}
	if echoes && m.footage < m.echoUntil {
		doubt += echoDoubt
	}
	return doubt
}
