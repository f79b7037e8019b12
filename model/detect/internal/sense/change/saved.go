package change

import (
	"errors"
	"math"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	sectionVersion = 1
	// stepsPerUnit is how finely the reference's logarithms are stored.
	stepsPerUnit = 40
)

// saved is a watcher's section. Its field names are part of the format.
type saved struct {
	// Reference is empty if there is none yet.
	Reference []uint8
	Settled   []time.Duration
}

// Save implements [section.Part].
func (w *Watcher) Save() []byte {
	s := saved{Settled: w.settled}
	if w.known {
		for _, level := range w.reference {
			s.Reference = append(s.Reference, uint8(min(max(stepsPerUnit*level+0.5, 0), math.MaxUint8)))
		}
	}
	return section.Encode(sectionVersion, s)
}

// Restore implements [section.Part].
func (w *Watcher) Restore(data []byte) error {
	var s saved
	if _, err := section.Decode(data, sectionVersion, &s); err != nil {
		return err
	}
	w.known = len(s.Reference) > 0
	if len(s.Settled) != len(w.settled) || (w.known && len(s.Reference) != len(w.reference)) {
		return errors.New("the scene does not fit the grid")
	}
	w.settled = s.Settled
	for i, level := range s.Reference {
		w.reference[i] = float32(level) / stepsPerUnit
	}
	return nil
}
