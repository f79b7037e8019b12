package detect

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// These bound the sample to 12 MiB.
	maxTakes         = 128
	takeFrames       = 30
	takeObservations = 8192

	// memorySpan is the number of observations after which a take is e times
	// less likely to stay: about a day of a busy walkway. Age is counted in
	// activity, not in time, so that a quiet night ages nothing.
	memorySpan = 1e8
)

// A take is a few seconds of consecutive frames. Keeping them whole keeps every
// block with its neighbours in space and time.
type take struct {
	Observations []observation
	Frames       []takeFrame
	Pixels       []uint8
	// Priority decides which takes stay in the sample.
	Priority float64
	// Order is greater for later takes.
	Order int64
}

type takeFrame struct {
	Count   int // of observations
	Elapsed time.Duration
}

// A moment is one frame's observations, and the time since the one before.
type moment struct {
	blocks  []observation
	elapsed time.Duration
	// pixels holds those of each block, if they are its descriptor.
	pixels []uint8
}

func (t *take) moments() iter.Seq[moment] {
	return func(yield func(moment) bool) {
		var first int
		for _, f := range t.Frames {
			m := moment{blocks: t.Observations[first:][:f.Count], elapsed: f.Elapsed}
			if len(t.Pixels) > 0 {
				m.pixels = t.Pixels[first*blockPixels:][:f.Count*blockPixels]
			}
			if first += f.Count; !yield(m) {
				return
			}
		}
	}
}

func (t *take) clone() *take {
	return &take{slices.Clone(t.Observations), slices.Clone(t.Frames), slices.Clone(t.Pixels), t.Priority, t.Order}
}

// A sample is a weighted reservoir of takes. A take's chance to be in it grows
// with its activity and fades with its age.
type sample struct {
	takes []*take
	// seen counts all observations so far.
	seen int64

	open  *take
	spare []take
	rng   rand.PCG
}

func newSample() *sample {
	// One allocation for all: the system supplies its pages only as they fill.
	observations, frames := make([]observation, (maxTakes+1)*takeObservations), make([]takeFrame, (maxTakes+1)*takeFrames)
	s := &sample{takes: make([]*take, 0, maxTakes), spare: make([]take, maxTakes+1)}
	for i := range s.spare {
		s.spare[i].Observations = observations[i*takeObservations:][:0:takeObservations]
		s.spare[i].Frames = frames[i*takeFrames:][:0:takeFrames]
	}
	s.openSpare()
	return s
}

func (s *sample) openSpare() { s.open, s.spare = &s.spare[0], s.spare[1:] }

// count returns the number of observations so far, with those of the open take.
func (s *sample) count() int64 { return s.seen + int64(len(s.open.Observations)) }

// add records a frame.
func (s *sample) add(m moment) {
	room := takeObservations
	if len(m.pixels) > 0 {
		room = pixelTake
	}
	if len(s.open.Frames) == takeFrames || len(s.open.Observations)+len(m.blocks) > room {
		s.cut()
	}
	if len(m.blocks) > 0 || len(s.open.Frames) > 0 {
		s.open.Observations = append(s.open.Observations, m.blocks...)
		s.open.Pixels = append(s.open.Pixels, m.pixels...)
		s.open.Frames = append(s.open.Frames, takeFrame{len(m.blocks), m.elapsed})
	}
}

// cut ends the open take, and keeps it if it outranks another. Adding Gumbel
// noise to the logarithm of a weight makes the highest ranks a weighted sample.
func (s *sample) cut() {
	n := len(s.open.Observations)
	if n == 0 {
		return
	}
	s.seen += int64(n)
	s.open.Order = s.seen
	s.rng.Seed(uint64(s.seen), 0)
	uniform := (float64(s.rng.Uint64()>>12) + 0.5) / (1 << 52)
	s.open.Priority = math.Log(float64(n)) + float64(s.seen)/memorySpan - math.Log(-math.Log(uniform))

	if len(s.takes) < maxTakes {
		s.takes = append(s.takes, s.open)
		s.openSpare()
		return
	}
	weakest := 0
	for i, t := range s.takes {
		if t.Priority < s.takes[weakest].Priority {
			weakest = i
		}
	}
	if s.open.Priority > s.takes[weakest].Priority {
		s.open, s.takes[weakest] = s.takes[weakest], s.open
	}
	s.open.Observations, s.open.Frames, s.open.Pixels = s.open.Observations[:0], s.open.Frames[:0], s.open.Pixels[:0]
}

// restore fills an empty sample with copies of takes.
func (s *sample) restore(takes []*take, seen int64) {
	for _, t := range takes {
		s.open.Observations = append(s.open.Observations, t.Observations...)
		s.open.Frames = append(s.open.Frames, t.Frames...)
		s.open.Pixels, s.open.Priority, s.open.Order = slices.Clone(t.Pixels), t.Priority, t.Order
		s.takes = append(s.takes, s.open)
		s.openSpare()
	}
	s.seen = seen
}

// thinned yields one of every thinning observations in takes, which is enough for
// a mean, since they repeat from frame to frame. Each comes with its weight for all.
func thinned(takes []*take) iter.Seq2[*observation, float32] {
	const thinning = 3
	return func(yield func(*observation, float32) bool) {
		for _, t := range takes {
			for i := 0; i < len(t.Observations); i += thinning {
				if o := &t.Observations[i]; !yield(o, thinning*o.weight()) {
					return
				}
			}
		}
	}
}

// size returns the number of observations in takes.
func size(takes []*take) int {
	var n int
	for _, t := range takes {
		n += len(t.Observations)
	}
	return n
}
