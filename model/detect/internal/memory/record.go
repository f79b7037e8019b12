package memory

import (
	"slices"
	"time"
)

const (
	// window is the footage that gives one of a record's peaks.
	window      = 10 * time.Minute
	keptWindows = int(keptDays * day / window)
	// dip is the share of a peak that a strength must fall to, before another counts.
	dip           = 0.7
	recentWindows = int(2 * time.Hour / window)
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

// rank leaves out the oldest third, when less was known and strengths ran higher, and the latest
// hours, so that a run of anomalies does not hide its own end. It takes a dip to part two peaks,
// so that something which lasts and wavers counts once, as its event does.
func (r *record) rank() {
	past := r.Peaks[:max(0, len(r.Peaks)-recentWindows)]
	past = past[len(past)/3:]
	r.ranked, r.days = r.ranked[:0], float64(len(past))*float64(window)/float64(day)
	var high, low float32
	for _, peak := range past {
		switch {
		case peak < dip*high:
			r.ranked = append(r.ranked, high)
			high, low = 0, peak
		case high > 0 || dip*peak > low:
			high = max(high, peak)
		default:
			low = min(low, peak)
		}
	}
	if high > 0 {
		r.ranked = append(r.ranked, high)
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
