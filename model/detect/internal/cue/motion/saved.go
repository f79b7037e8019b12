package motion

import (
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

const sectionVersion = 2

// Saved is what the cue stores.
type Saved struct {
	// Baseline is nil if the cue was still learning.
	Baseline *Baseline
	Segments []*flow.Segment
	// Seen counts all observations so far, and Watched is the footage that they are from.
	Seen    int64
	Watched time.Duration
}

// Section encodes s. The segments' observations follow the rest, packed.
func (s Saved) Section() []byte {
	whole := s.Segments
	s.Segments = nil
	for _, segment := range whole {
		header := *segment
		header.Observations = nil
		s.Segments = append(s.Segments, &header)
	}
	data := slices.Grow(section.Encode(sectionVersion, s), size(whole)*flow.PackedSize)
	for _, segment := range whole {
		data = flow.Pack(data, segment.Observations)
	}
	return data
}

// Save implements [section.Part].
func (c *Cue) Save() []byte {
	sample := c.learner.sample
	return Saved{
		Baseline: c.scorer.baseline, Segments: sample.segments, Seen: sample.seen, Watched: c.learner.watched,
	}.Section()
}

// Restore implements [section.Part].
func (c *Cue) Restore(data []byte) error {
	var s Saved
	packed, err := section.Decode(data, sectionVersion, &s)
	if err != nil {
		return err
	}
	if s.Baseline != nil && !s.Baseline.valid(c.grid.Cells(), c.method.Descriptor.size) {
		return errors.New("the dictionary is out of range")
	}
	if !c.restoreSample(s.Segments, packed) {
		return errors.New("the sample is out of range")
	}
	c.learner.sample.seen, c.learner.watched = s.Seen, s.Watched
	if s.Baseline != nil {
		if s.Baseline.Excuse != nil && s.Baseline.Excuse.Kinds == nil {
			s.Baseline.Trusted++ // a model of format 1 has no kinds, so its marks need a refit
		}
		c.scorer.adopt(s.Baseline)
		c.learner.schedule()
		c.learner.trust(c.learner.trusted, s.Baseline)
	}
	return nil
}

// Shorten returns a section with enough of its sample left out to save so many
// bytes, if it has that much. The baseline stays whole.
func Shorten(data []byte, excess int) []byte {
	var s Saved
	packed, err := section.Decode(data, sectionVersion, &s)
	if err != nil {
		return data
	}
	end := len(packed)
	for len(s.Segments) > 0 && len(packed)-end < excess {
		last := len(s.Segments) - 1
		end -= packedSize(s.Segments[last])
		s.Segments = s.Segments[:last]
	}
	return append(section.Encode(sectionVersion, s), packed[:max(end, 0)]...)
}

// packedSize returns the size of the observations that a segment's frames count.
func packedSize(header *flow.Segment) (size int) {
	for _, f := range header.Frames {
		size += min(max(f.Count, 0), flow.MaxObservations) * flow.PackedSize
	}
	return size
}

// restoreSample reports whether the segments are sound.
func (c *Cue) restoreSample(headers []*flow.Segment, packed []byte) bool {
	if len(headers) > maxSegments {
		return false
	}
	sample := c.learner.sample
	for _, header := range headers {
		size := packedSize(header)
		if size > len(packed) || (c.method.Descriptor.needsPixels && size > 0 && len(header.Pixels) == 0) {
			return false
		}
		header.Observations = flow.Unpack(packed[:size])
		packed = packed[size:]
		if !header.Valid(c.grid.Cells(), segmentFrames) {
			return false
		}
		sample.segments = append(sample.segments, header)
	}
	return true
}

func (b *Baseline) valid(cells, vectorSize int) bool {
	if b.Excuse != nil && (vectorSize != elements || !b.Excuse.valid()) {
		return false
	}
	return validAtoms(b.Atoms, vectorSize) && b.Places.valid(cells) &&
		core.Finite([]float32{b.Eta, b.Lambda, b.Tail.Start, b.Tail.Scale}) &&
		b.Tail.Scale > 0 && min(b.Eta, b.Lambda, b.Tail.Start) >= 0
}

func validAtoms(a *core.Matrix, vectorSize int) bool {
	return a != nil && a.Cols == vectorSize && a.Rows > 0 && a.Rows <= vectorSize &&
		len(a.Data) == a.Rows*a.Cols && core.Finite(a.Data)
}
