package detect

import (
	"image"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A yardWatch plays the yard to a detector at a frame a second, by the clock.
type yardWatch struct {
	*Detector
	t     *testing.T
	yard  *yard
	clock time.Time
	now   time.Duration

	states []State
	// started holds the events as they started, with the time of each.
	started []datedEvent
}

type datedEvent struct {
	Event
	at time.Time
}

func newYardWatch(t *testing.T, start time.Time) *yardWatch {
	d, err := New(yardGrid, DefaultSettings())
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return &yardWatch{Detector: d, t: t, yard: newYard(1), clock: start}
}

// watch returns the events that start within some time.
func (v *yardWatch) watch(length time.Duration) []datedEvent {
	before := len(v.started)
	for end := v.now + length; v.now < end; v.now += second {
		r, err := v.Process(Frame{Pix: v.yard.draw(v.clock), Number: int(v.now/second) + 1, Time: v.now, Clock: v.clock})
		if err != nil {
			v.t.Fatal(err)
		}
		if !slices.Contains(v.states, r.State) {
			v.states = append(v.states, r.State)
		}
		for _, c := range r.Changes {
			if c.Phase == Started {
				c.Boxes = slices.Clone(c.Boxes)
				v.started = append(v.started, datedEvent{c.Event, v.clock})
			}
		}
		v.clock = v.clock.Add(second)
	}
	return v.started[before:]
}

// leaveCrate stands one in the yard for two minutes, and returns the events over it.
func (v *yardWatch) leaveCrate(corner image.Point) []datedEvent {
	v.yard.crate = image.Rect(0, 0, 16, 14).Add(corner)
	events := slices.DeleteFunc(slices.Clone(v.watch(2*time.Minute)), func(e datedEvent) bool {
		return !slices.ContainsFunc(e.Boxes, v.yard.crate.Overlaps)
	})
	v.yard.crate = image.Rectangle{}
	v.watch(time.Minute)
	return events
}

func (v *yardWatch) modelSize() int64 {
	size, err := v.Model().WriteTo(io.Discard)
	require.NoError(v.t, err)
	return size
}

func heapSize() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// TestAYearOutdoorsStaysFlat plays the whole year under make soak. Otherwise it plays
// two weeks of March, when the sun's path changes fastest.
func TestAYearOutdoorsStaysFlat(t *testing.T) {
	if os.Getenv("ODDCAM_SOAK") == "" {
		t.Skip("takes minutes: run make soak")
	}
	const day = 24 * time.Hour
	const days = 90 // in a quarter, before the one that may have a crate
	v := newYardWatch(t, time.Date(2025, time.March, 10, 11, 0, 0, 0, time.UTC))
	v.watch(2 * day)
	var firstHeap uint64
	var firstSize int64
	for quarter := range 4 {
		perDay := float64(len(v.watch(days*day))) / days
		// More crates than these would become usual.
		if quarter == 0 || quarter == 3 {
			assert.NotEmpty(t, v.leaveCrate(image.Pt(4+13*quarter, 4)), "the crate")
		}
		v.watch(day - 3*time.Minute)

		heap, size := heapSize(), v.modelSize()
		t.Logf("quarter %d: %.1f events a day, heap %.1f MB, model %.2f MB", quarter+1, perDay,
			float64(heap)/1e6, float64(size)/1e6)
		if quarter == 0 {
			firstHeap, firstSize = heap, size
		}
		assert.Less(t, perDay, 2+2*math.Sqrt(2/float64(days)), "two a day, within two standard deviations")
		assert.Less(t, heap, firstHeap+1<<20)
		assert.Less(t, size, firstSize+1<<19)
	}
	require.Equal(t, []State{Learning, Watching}, v.states)
}
