package rarity

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const day = 24 * time.Hour

var lowTail = Tail{Start: 0.01, Scale: 0.01}

func fill(r *Record, length time.Duration, peak func() float32) {
	for range length / Window {
		r.Add(peak(), Window)
	}
}

func exponential() func() float32 {
	rng := rand.New(rand.NewPCG(1, 1))
	return func() float32 { return 1 + float32(rng.ExpFloat64()) }
}

func TestAThresholdIsPassedAsOftenAsWasAsked(t *testing.T) {
	for sensitivity, perDay := range map[float64]float64{0.5: 1, 0.7: 6.3} {
		r, peak := NewRecord(false), exponential()
		fill(r, 3*day, peak)
		const days = 60
		var passed float64
		for range days * day / Window {
			next := peak()
			if next > r.Threshold(lowTail, 1, sensitivity) {
				passed++
			}
			r.Add(next, Window)
		}
		require.InEpsilon(t, perDay, passed/days, 0.35, "at sensitivity %g", sensitivity)
	}
}

func TestTheTailStandsAloneAtFirstAndIsAFloorAfter(t *testing.T) {
	r, high := NewRecord(false), Tail{Start: 50, Scale: 1}
	require.Equal(t, lowTail.Level(0.5), r.Threshold(lowTail, 1, 0.5))
	fill(r, day, exponential())
	require.Greater(t, r.Threshold(lowTail, 1, 0.5), float32(4))
	require.Equal(t, high.Level(0.5), r.Threshold(high, 1, 0.5))
}

func TestALongAnomalyDoesNotHideTheNext(t *testing.T) {
	r := NewRecord(false)
	fill(r, 2*day, exponential())
	before := r.Threshold(lowTail, 1, 0.5)
	fill(r, 2*time.Hour, func() float32 { return 1000 })
	require.Less(t, r.Threshold(lowTail, 1, 0.5), 1.3*before)
}

func TestPeaksFromBeforeACueSettledAreDisplaced(t *testing.T) {
	settled, peak := NewRecord(true), exponential()
	fill(settled, day, func() float32 { return 100 * peak() })
	require.Greater(t, settled.Threshold(lowTail, 1, 0.5), float32(100))
	fill(settled, day, peak)
	require.Less(t, settled.Threshold(lowTail, 1, 0.5), float32(10))
}

func TestARecordSaysHowLongItHasNotSeenAsMuchAndIsBounded(t *testing.T) {
	r := NewRecord(false)
	r.Add(9, Window)
	fill(r, 6*day, func() float32 { return 1 })
	r.Add(5, time.Minute)
	require.Equal(t, 6*day+time.Minute, r.UnseenFor(5))
	require.Equal(t, time.Minute, r.UnseenFor(0.5))

	fill(r, 35*day, func() float32 { return 1 })
	restored := NewRecord(false)
	require.NoError(t, restored.Restore(r.Save()))
	require.Equal(t, 30*day, restored.UnseenFor(5))
}

func TestPeaksOverALevelAreCountedOnceWithinTheirSpan(t *testing.T) {
	r := NewRecord(false)
	for _, peak := range []float32{9, 0, 2, 3, 2, 0, 1, 0} {
		r.Add(peak, Window)
	}
	r.Add(4, time.Second)
	require.Equal(t, 3, r.PeaksOver(1.5, 8*Window))
	require.Equal(t, 2, r.PeaksOver(1.5, 7*Window))
	require.Equal(t, 3, r.PeaksOver(0.5, 7*Window))
}
