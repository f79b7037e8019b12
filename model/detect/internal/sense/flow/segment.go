package flow

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"
)

// MaxObservations bounds those of one [Segment], and so the cells of a grid.
const MaxObservations = 8192

// A Frame is the observations of one picture, and the time since the one before.
type Frame struct {
	Observations []Observation
	Elapsed      time.Duration
	// Pixels holds those of each observation's block, or nothing.
	Pixels []uint8
}

// A Segment is a few seconds of consecutive frames. Keeping them whole keeps every
// block with its neighbours in space and time. Its field names are stored.
type Segment struct {
	Observations []Observation
	Frames       []FrameHeader
	Pixels       []uint8
	// Priority decides which segments stay in a sample.
	Priority float64
	// Order is greater for later segments.
	Order int64
}

// A FrameHeader says how many of a segment's observations are of one frame.
type FrameHeader struct {
	Count   int
	Elapsed time.Duration
}

// Append copies a frame to the end of the segment.
func (s *Segment) Append(f Frame) {
	s.Observations = append(s.Observations, f.Observations...)
	s.Pixels = append(s.Pixels, f.Pixels...)
	s.Frames = append(s.Frames, FrameHeader{len(f.Observations), f.Elapsed})
}

// Reset empties the segment, and keeps its memory.
func (s *Segment) Reset() {
	*s = Segment{Observations: s.Observations[:0], Frames: s.Frames[:0], Pixels: s.Pixels[:0]}
}

// Replay yields the frames in order.
func (s *Segment) Replay() iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		var first int
		for _, header := range s.Frames {
			f := Frame{Observations: s.Observations[first:][:header.Count], Elapsed: header.Elapsed}
			if len(s.Pixels) > 0 {
				f.Pixels = s.Pixels[first*blockPixels:][:header.Count*blockPixels]
			}
			if !yield(f) {
				return
			}
			first += header.Count
		}
	}
}

// Clone returns a copy that shares no memory.
func (s *Segment) Clone() *Segment {
	return &Segment{slices.Clone(s.Observations), slices.Clone(s.Frames), slices.Clone(s.Pixels), s.Priority, s.Order}
}

// Valid reports whether a decoded segment is whole, and fits so many cells and frames.
func (s *Segment) Valid(cells, frames int) bool {
	if s == nil || len(s.Frames) > frames || len(s.Observations) > MaxObservations {
		return false
	}
	if len(s.Pixels) > 0 && len(s.Pixels) != blockPixels*len(s.Observations) {
		return false
	}
	left := len(s.Observations)
	for _, f := range s.Frames {
		if f.Count < 0 || f.Count > left || f.Elapsed <= 0 {
			return false
		}
		left -= f.Count
	}
	return left == 0 && !slices.ContainsFunc(s.Observations, func(o Observation) bool { return int(o.Cell) >= cells })
}

// PackedSize is the number of bytes that [Pack] writes for an observation. Gob
// would take nearly twice as many, and far longer.
const PackedSize = 9

// Pack appends observations to data.
func Pack(data []byte, observations []Observation) []byte {
	for i := range observations {
		o := &observations[i]
		data = binary.LittleEndian.AppendUint16(data, o.Cell)
		data = binary.LittleEndian.AppendUint16(data, uint16(o.VX))
		data = binary.LittleEndian.AppendUint16(data, uint16(o.VY))
		data = append(data, o.Weight, o.Bulk, o.Flatness)
	}
	return data
}

// Unpack returns the observations in data, which [Pack] wrote.
func Unpack(data []byte) []Observation {
	observations := make([]Observation, 0, len(data)/PackedSize)
	for ; len(data) >= PackedSize; data = data[PackedSize:] {
		observations = append(observations, Observation{
			Cell: binary.LittleEndian.Uint16(data),
			VX:   int16(binary.LittleEndian.Uint16(data[2:])), VY: int16(binary.LittleEndian.Uint16(data[4:])),
			Weight: data[6], Bulk: data[7], Flatness: data[8],
		})
	}
	return observations
}
