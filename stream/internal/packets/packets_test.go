package packets

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// play adds a second's worth of packets at a time, with a key frame every two seconds.
func play(r *Ring, from, to int, size int) (c Cursor) {
	for second := from; second < to; second++ {
		r.Append(Packet{Serial: int64(second + 1), Key: second%2 == 0, Data: make([]byte, size)})
		c = r.Show(int64(second+1), time.Duration(second)*time.Second)
	}
	return c
}

func seconds(e *Excerpt) [2]float64 {
	return [2]float64{e.Packets[0].Time.Seconds(), e.Packets[len(e.Packets)-1].Time.Seconds()}
}

func TestAnExcerptStartsAtAKeyFrameAndOutlastsTheRing(t *testing.T) {
	r := NewRing(Format{})
	old := play(r, 0, 2, 1)
	now := play(r, 2, 100, 1)
	require.Nil(t, old.Excerpt(0))
	require.Len(t, r.packets, 8)
	require.Equal(t, [2]float64{98, 99}, seconds(now.Excerpt(0)))

	e := now.Excerpt(4 * time.Second)
	for second := 100; second < 130; second++ {
		_, ok := e.Extend(play(r, second, second+1, 1), second <= 110)
		require.True(t, ok)
	}
	_, ok := e.Extend(play(r, 130, 150, 1), false)
	require.False(t, ok, "packets have been missed")
	e.Trim(2 * time.Second)
	require.Equal(t, [2]float64{94, 112}, seconds(e))
}

func TestARingIsBoundedInBytes(t *testing.T) {
	r := NewRing(Format{})
	require.NotNil(t, play(r, 0, 9, KeptBytes/3).Excerpt(0))
	require.LessOrEqual(t, r.bytes, KeptBytes)
	require.Nil(t, play(r, 10, 12, KeptBytes*2/3).Excerpt(0), "a group of pictures that does not fit is dropped whole")
}

func TestStampsSuitAContainerWhateverTheOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		e := new(Excerpt)
		for i := range 30 {
			e.add(Packet{Time: time.Duration(i+rng.IntN(4)) * 40 * time.Millisecond, Timed: i == 0 || rng.IntN(9) > 0})
		}
		shown, decoded := e.Stamps()
		for i := range shown {
			require.LessOrEqual(t, decoded[i], shown[i])
			require.True(t, i == 0 || decoded[i] > decoded[i-1])
		}
	}
}

func TestATwinLagsByTheCamerasOwnTimesUnlessTheyAreAbsurd(t *testing.T) {
	filmedAt := func(at time.Time) Cursor {
		ring := NewRing(Format{})
		ring.Append(Packet{Key: true, Filmed: at})
		return ring.Show(0, 0)
	}
	now := time.Now()
	lags := map[time.Time]time.Duration{now.Add(-3 * time.Second): 3 * time.Second, now.Add(-time.Hour): 0, {}: 0}
	for own, lag := range lags {
		require.Equal(t, lag, filmedAt(own).StandingFor(filmedAt(now)).Frame().Twin.Lag)
	}
}
