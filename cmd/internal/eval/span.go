package eval

import "slices"

// A Span is a range of frames, counted from 1, that includes both its ends.
type Span struct {
	First, Last int
}

// Spans are the anomalies of one clip, or the events raised in it.
type Spans []Span

// Contains reports whether a frame is in any of the spans.
func (s Spans) Contains(frame int) bool { return s.overlaps(Span{frame, frame}) }

// Overlapping returns how many of the spans share a frame with one of others.
func (s Spans) Overlapping(others Spans) int {
	var n int
	for _, span := range s {
		if others.overlaps(span) {
			n++
		}
	}
	return n
}

func (s Spans) overlaps(other Span) bool {
	return slices.ContainsFunc(s, func(span Span) bool { return span.First <= other.Last && other.First <= span.Last })
}
