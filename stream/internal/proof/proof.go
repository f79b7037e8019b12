// Package proof keeps the evidence that cameras are being watched. A process that dies says
// nothing, so each camera extends a stored [Span] while it runs, and whatever no span covers is a gap.
package proof

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
)

const (
	// Period is the time between two proofs of a camera.
	Period = 20 * time.Second

	version = 1
	// A ledger keeps so many spans for each of so many cameras.
	spansKept, camerasKept = 2000, 10_000
)

// A Span is a time for which one process ran a camera without a break, by that process's clock.
type Span struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Camera  string `json:"camera"`
	// Worker names the process, in a fleet.
	Worker string    `json:"worker,omitempty"`
	From   time.Time `json:"from"`
	Until  time.Time `json:"until"`
	Life
}

// A Life is how a camera was at the end of a span.
type Life struct {
	// Judged says that its frames were being judged.
	Judged bool `json:"judged"`
	// TimeZone names its own, if one is set.
	TimeZone string `json:"time_zone,omitempty"`
	// Width is that of its source, once that is known.
	Width int `json:"width,omitempty"`
	// Normal and Always count its verdicts, and Learning names the cues that have yet to see enough. That is nil
	// while it is not known.
	Normal   int      `json:"normal,omitempty"`
	Always   int      `json:"always,omitempty"`
	Learning []string `json:"learning"`
	// Missed is the time in which it was said to be watching, but had no pictures. A running camera
	// gives all of that, and a span has its own part.
	Missed time.Duration `json:"missed_nanoseconds,omitempty"`
	// Zones names its own, and is nil while they are not known.
	Zones []string `json:"zones"`
	// Unlabelled says why nothing can label its events, if that is so.
	Unlabelled string `json:"unlabelled,omitempty"`
}

// MayHave reports whether the camera has a zone, or that is not known.
func (l Life) MayHave(zone string) bool { return l.Zones == nil || slices.Contains(l.Zones, zone) }

// A Ledger holds each camera's spans, in the order in which they were last heard of. That is their
// true order even if a clock was set back. The zero value is empty, and it is safe for concurrent use.
type Ledger struct {
	mu    sync.Mutex
	spans map[string][]Span
}

// Add takes in a new span, or a longer one.
func (l *Ledger) Add(s Span) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spans == nil {
		l.spans = map[string][]Span{}
	}
	own, known := l.spans[s.Camera]
	if !known && len(l.spans) == camerasKept {
		return
	}
	own = append(slices.DeleteFunc(own, func(old Span) bool { return old.ID == s.ID }), s)
	l.spans[s.Camera] = own[max(0, len(own)-spansKept):]
}

// Of returns a camera's spans.
func (l *Ledger) Of(camera string) []Span {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.spans[camera])
}

// Latest returns the last span of each camera, in the order of their IDs.
func (l *Ledger) Latest() (spans []Span) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, camera := range slices.Sorted(maps.Keys(l.spans)) {
		own := l.spans[camera]
		spans = append(spans, own[len(own)-1])
	}
	return spans
}

// Decode returns the span in a stored message, if it is one that this version understands.
func Decode(data []byte) (s Span, ok bool) {
	err := json.Unmarshal(data, &s)
	return s, err == nil && s.Version == version && alert.CheckCamera(s.Camera) == nil
}
