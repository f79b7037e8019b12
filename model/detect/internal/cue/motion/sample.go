package motion

import (
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

const (
	// The number and length of segments bound the sample to 9 MiB.
	maxSegments   = 128
	segmentSpan   = 3 * time.Second
	segmentFrames = int(segmentSpan / sense.Interval)

	// memorySpan is the number of observations after which a segment is e times
	// less likely to stay: about a day of a busy walkway. Age is counted in
	// activity, not in time, so that a quiet night ages nothing.
	memorySpan = 1e8
)

// A sample is a weighted reservoir of segments. A segment's chance to be in it grows
// with its activity and fades with its age.
type sample struct {
	// segments are copies of the open one, so that each takes only the memory that it fills.
	segments []*flow.Segment
	// seen counts all observations so far.
	seen int64

	open flow.Segment
	rng  rand.PCG
}

func newSample() *sample {
	return &sample{
		segments: make([]*flow.Segment, 0, maxSegments),
		open: flow.Segment{
			Observations: make([]flow.Observation, 0, flow.MaxObservations), Frames: make([]flow.FrameHeader, 0, segmentFrames),
		},
	}
}

// count returns the number of observations so far, with those of the open segment.
func (s *sample) count() int64 { return s.seen + int64(len(s.open.Observations)) }

// add records a frame.
func (s *sample) add(m flow.Frame) {
	room := flow.MaxObservations
	if len(m.Pixels) > 0 {
		room = pixelSegment
	}
	if len(s.open.Frames) == segmentFrames || len(s.open.Observations)+len(m.Observations) > room {
		s.cut()
	}
	if len(m.Observations) > 0 || len(s.open.Frames) > 0 {
		s.open.Append(m)
	}
}

// cut ends the open segment, and keeps it if it outranks another. Adding Gumbel
// noise to the logarithm of a weight makes the highest ranks a weighted sample.
func (s *sample) cut() {
	n := len(s.open.Observations)
	if n == 0 {
		return
	}
	defer s.open.Reset()
	s.seen += int64(n)
	s.open.Order = s.seen
	s.rng.Seed(uint64(s.seen), 0)
	uniform := (float64(s.rng.Uint64()>>12) + 0.5) / (1 << 52)
	s.open.Priority = math.Log(float64(n)) + float64(s.seen)/memorySpan - math.Log(-math.Log(uniform))

	if len(s.segments) < maxSegments {
		s.segments = append(s.segments, s.open.Clone())
		return
	}
	weakest := 0
	for i, t := range s.segments {
		if t.Priority < s.segments[weakest].Priority {
			weakest = i
		}
	}
	if s.open.Priority > s.segments[weakest].Priority {
		s.segments[weakest] = s.open.Clone()
	}
}

// thinned yields one of every thinning observations in segments, which is enough for
// a mean, since they repeat from frame to frame. Each comes with its weight for all.
func thinned(segments []*flow.Segment) iter.Seq2[*flow.Observation, float32] {
	const thinning = 3
	return func(yield func(*flow.Observation, float32) bool) {
		for _, t := range segments {
			for i := 0; i < len(t.Observations); i += thinning {
				if o := &t.Observations[i]; !yield(o, thinning*o.Mass()) {
					return
				}
			}
		}
	}
}

// size returns the number of observations in segments.
func size(segments []*flow.Segment) int {
	var n int
	for _, t := range segments {
		n += len(t.Observations)
	}
	return n
}
