package rarity

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	// Window is the footage that gives one of a record's peaks.
	Window        = 10 * time.Minute
	windowsPerDay = int(24 * time.Hour / Window)
	// longestRecord is in windows.
	longestRecord = 30 * windowsPerDay
	// A record of credibleAfter takes the place of a tail in full, and a shorter one in part.
	credibleAfter = 3 * time.Hour
)

// A level that fewer than anchorRank peaks have passed is extrapolated from the peak
// of that rank, by the slope down to the peak of slopeRank. So one or two true
// anomalies do not hide the next.
const anchorRank, slopeRank = 3.0, 12.0

// A Record holds the highest strength that a cue reached in each window of the
// latest 30 days of footage.
type Record struct {
	saved savedRecord
	// ranked holds the peaks of the latest span, highest first.
	ranked []float32
	span   time.Duration
	// settles says that the cue gives high strengths at first, when it knows little.
	settles bool
}

type savedRecord struct {
	// Peaks are of whole windows, oldest first.
	Peaks []float32
	// Peak and Elapsed are of the present window.
	Peak    float32
	Elapsed time.Duration
}

// NewRecord returns an empty record, which will not allocate again. For a cue that
// settles, thresholds leave out the oldest third, and the first day once there are two.
func NewRecord(settles bool) *Record {
	return &Record{saved: savedRecord{Peaks: make([]float32, 0, longestRecord)}, ranked: make([]float32, 0, longestRecord), settles: settles}
}

// Add takes in a frame's strength, and reports whether the levels may have changed.
func (r *Record) Add(strength float32, elapsed time.Duration) (changed bool) {
	s := &r.saved
	s.Peak = max(s.Peak, strength)
	s.Elapsed += elapsed
	if s.Elapsed < Window {
		return false
	}
	if len(s.Peaks) == longestRecord {
		s.Peaks = slices.Delete(s.Peaks, 0, 1)
	}
	s.Peaks = append(s.Peaks, s.Peak)
	s.Peak, s.Elapsed = 0, 0
	r.rank()
	return true
}

// rank counts a peak only if it tops the windows beside it, so that something
// which lasts counts once.
func (r *Record) rank() {
	peaks := r.saved.Peaks
	if r.settles {
		peaks = peaks[max(len(peaks)/3, min(len(peaks)/2, windowsPerDay)):]
	}
	r.ranked, r.span = r.ranked[:0], time.Duration(len(peaks))*Window
	for i, peak := range peaks {
		if topsNeighbours(peaks, i) {
			r.ranked = append(r.ranked, peak)
		}
	}
	slices.Sort(r.ranked)
	slices.Reverse(r.ranked)
}

func topsNeighbours(peaks []float32, i int) bool {
	return (i == 0 || peaks[i] > peaks[i-1]) && (i == len(peaks)-1 || peaks[i] >= peaks[i+1])
}

// PeaksOver counts the peaks that passed a level in the latest span of footage.
func (r *Record) PeaksOver(level float32, span time.Duration) (count int) {
	peaks := slices.Concat(r.saved.Peaks[max(0, len(r.saved.Peaks)-int(span/Window)):], []float32{r.saved.Peak})
	for i, peak := range peaks {
		if peak > level && topsNeighbours(peaks, i) {
			count++
		}
	}
	return count
}

// Length returns how much footage the record covers.
func (r *Record) Length() time.Duration {
	return time.Duration(len(r.saved.Peaks))*Window + r.saved.Elapsed
}

// Threshold returns the strength that is passed so many times a day at the default
// sensitivity. It is never below the tail's, which stands alone while the record is empty.
func (r *Record) Threshold(tail Tail, perDay, sensitivity float64) float32 {
	least := tail.Level(sensitivity)
	if len(r.ranked) == 0 {
		return least
	}
	own := r.level(perDay * rateFactor(sensitivity) * r.span.Hours() / 24)
	credibility := min(1, float32(len(r.saved.Peaks))/float32(credibleAfter/Window))
	return least + credibility*max(0, own-least)
}

// level returns the strength that so many of the ranked peaks are expected to pass.
func (r *Record) level(count float64) float32 {
	if count >= anchorRank {
		return r.at(count)
	}
	scale := (r.at(anchorRank) - r.at(slopeRank)) / float32(math.Log(slopeRank/anchorRank))
	return r.at(anchorRank) + scale*float32(math.Log(anchorRank/count))
}

// at returns the peak of a rank from 1, which may lie between two. Past the last
// it is zero.
func (r *Record) at(rank float64) float32 {
	var pair [2]float32
	whole, fraction := math.Modf(rank)
	copy(pair[:], r.ranked[min(int(whole)-1, len(r.ranked)):])
	return pair[0] + float32(fraction)*(pair[1]-pair[0])
}

// UnseenFor returns the footage since the last whole window that reached a
// strength, or the record's length if none did.
func (r *Record) UnseenFor(strength float32) time.Duration {
	unseen := r.saved.Elapsed
	for _, peak := range slices.Backward(r.saved.Peaks) {
		if peak >= strength {
			break
		}
		unseen += Window
	}
	return unseen
}

const sectionVersion = 1

// Save implements [section.Part].
func (r *Record) Save() []byte { return section.Encode(sectionVersion, r.saved) }

// Restore implements [section.Part].
func (r *Record) Restore(data []byte) error {
	if _, err := section.Decode(data, sectionVersion, &r.saved); err != nil {
		return err
	}
	if len(r.saved.Peaks) > longestRecord || !core.InRange(r.saved.Peaks) || !core.InRange([]float32{r.saved.Peak}) {
		return errors.New("the peaks are out of range")
	}
	r.rank()
	return nil
}
