package memory

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// These fill a new memory from a model of format 2, in which each cue had its own.

// InheritFootage sets how much the view has been watched.
func (m *Memory) InheritFootage(footage time.Duration) { m.footage = max(footage, 0) }

// InheritUsual makes a value usual at each cell, as if from so much footage.
func (a *Account) InheritUsual(measure int, footage time.Duration, usual func(cell int) float32) {
	s := a.series[measure]
	a.memory.places.raise(s.Assumed, usual)
	s.AssumedFor, s.Watched = keptOccasions, footage
}

// InheritPeaks adds a peak at each cell to the occasion of a time. Times must come in order.
func (a *Account) InheritPeaks(measure int, clock time.Time, peak func(cell int) float32) {
	m := a.memory
	if next := occasionAt(0, clock); next != m.present {
		if m.present.Timed {
			m.file()
		}
		m.present = next
	}
	m.places.raise(a.series[measure].Present, peak)
	a.series[measure].Watched = time.Duration(len(m.occasions)) * time.Hour
}

// InheritRecord reads a section of peaks, in which a strength of one was at some level.
func (a *Account) InheritRecord(data []byte, level float32) error {
	var w windows
	if _, err := section.Decode(data, 1, &w); err != nil {
		return err
	}
	core.Scale(w.Peaks, 1/level)
	w.Peak /= level
	return a.record.restore(w)
}
