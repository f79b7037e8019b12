package memory

import (
	"slices"
	"time"
)

const (
	// A camera's first hour may be a trial, or all of a recording, so it is taken as it comes.
	trialFor = time.Hour
	// For the first youth of a cue, each of the day's events raises its bar by
	// earlyDoubt, at the default sensitivity.
	youth, earlyDoubt = 30 * time.Hour, 1
	// For a window after an event that echoes, another needs echoDoubt more.
	echoDoubt = 1
)

// Spend counts an event. One that echoes is of a visit, which tends to give several.
func (m *Memory) Spend(echoes bool) {
	m.tally.Spent++
	if echoes {
		m.echoUntil = m.footage + window
	}
}

// Doubt returns by what factor a new event must pass the threshold. The record cannot say that:
// at first it is too short, and it counts a window once, however many events that has.
func (a *Account) Doubt(sensitivity float64, echoes bool) float32 {
	m := a.memory
	doubt := float32(1)
	if m.footage < trialFor || m.options.NoRecord {
		return doubt
	}
	if slices.ContainsFunc(a.series, (*series).isYoung) {
		doubt += float32(earlyDoubt * float64(m.tally.Spent) / rateFactor(sensitivity))
	}
	if echoes && m.footage < m.echoUntil {
		doubt += echoDoubt
	}
	return doubt
}

func (s *series) isYoung() bool { return s.Watched < youth }
