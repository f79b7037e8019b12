package memory

import (
	"slices"
	"time"
)

const (
	// window is the footage that gives one of a record's peaks.
	window      = 10 * time.Minute
	keptWindows = int(keptDays * day / window)
)

// A record holds the highest strength that a cue reached in each window of footage.
type record struct {
	windows
	// ranked holds the separate peaks of so many days, highest first.
	ranked []float32
	days   float64
}

// windows is what is stored of a record. Its field names are part of the format.
type windows struct {
	// Peaks are of whole windows, oldest first.
	Peaks []float32
	// Peak and Elapsed are of the present window.
	Peak    float32
	Elapsed time.Duration
}

func newRecord() record {
	return record{windows: windows{Peaks: make([]float32, 0, keptWindows)}, ranked: make([]float32, 0, keptWindows)}
}

// add takes in a frame's strength, and reports whether a window has ended. A slow camera's
// frame may fill several.
func (r *record) add(strength float32, elapsed time.Duration) (ended bool) {
	r.Peak = max(r.Peak, strength)
	r.Elapsed += elapsed
	if r.Elapsed < window {
		return false
	}
	for ; r.Elapsed >= window; r.Elapsed -= window {
		if len(r.Peaks) == keptWindows {
			r.Peaks = slices.Delete(r.Peaks, 0, 1)
		}
		r.Peaks = append(r.Peaks, r.Peak)
	}
	r.Peak = 0
	r.rank()
	return true
}

// rank leaves out the oldest third, when less was known and strengths ran higher. It counts a
// peak only if it tops the windows beside it, so that something which lasts counts once.
func (r *record) rank() {
	peaks := r.Peaks[len(r.Peaks)/3:]
	r.ranked, r.days = r.ranked[:0], float64(len(peaks))*float64(window)/float64(day)
	for i, peak := range peaks {
		if (i == 0 || peak > peaks[i-1]) && (i == len(peaks)-1 || peak >= peaks[i+1]) {
			r.ranked = append(r.ranked, peak)
		}
	}
	slices.Sort(r.ranked)
	slices.Reverse(r.ranked)
}

// unseenFor returns the footage since the last whole window that reached a
// strength, or the record's length if none did.
func (r *record) unseenFor(strength float32) time.Duration {
	unseen := r.Elapsed
	for _, peak := range slices.Backward(r.Peaks) {
		if peak >= strength {
			break
		}
		unseen += window
	}
	return unseen
}
