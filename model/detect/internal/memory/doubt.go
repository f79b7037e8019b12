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
	// After that, so does each that is over the day's aim, by lateDoubt. It counts from the next hour,
	// so that a run of anomalies does not hide its own end.
	dailyAim, lateDoubt = 2, 0.25
	// One visit tends to give several events, and so for a window after one the next needs more:
	// passingEcho times as much of what passes, and lastingEcho of what lasts.
	passingEcho, lastingEcho = 2.2, 1.3
)

// Spend counts a new event.
func (m *Memory) Spend() { m.tally.Spent++ }

// Echo notes that there is an event, of something that lasts or passes.
func (m *Memory) Echo(lasts bool) { m.echo(lasts).until = m.footage + window }

// An echo is the doubt that follows an event, up to some footage.
type echo struct {
	factor float32
	until  time.Duration
}

func (m *Memory) echo(lasts bool) *echo {
	if lasts {
		return &m.lasting
	}
	return &m.passing
}

// Doubt returns by what factor a new event must pass the threshold. The record cannot say that:
// at first it is too short, and it counts a window once, however many events that has.
func (a *Account) Doubt(sensitivity float64, lasts bool) float32 {
	m := a.memory
	doubt := float32(1)
	if m.footage < trialFor || m.options.NoRecord {
		return doubt
	}
	if factor := rateFactor(sensitivity); slices.ContainsFunc(a.series, (*series).isYoung) {
		doubt += float32(earlyDoubt * float64(m.tally.Spent) / factor)
	} else {
		doubt += float32(lateDoubt * max(0, float64(m.tally.spentEarlier)/max(factor, 1)-dailyAim))
	}
	if e := m.echo(lasts); m.footage < e.until {
		doubt *= e.factor
	}
	return doubt
}

func (s *series) isYoung() bool { return s.Watched < youth }
