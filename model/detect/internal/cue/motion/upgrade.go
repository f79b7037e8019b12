package motion

import (
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// Upgrade reads a section of a model of format 2, whose vectors had one more element and whose
// observations one more byte, both for stays. It returns the section of today, the footage that it
// was learned from, and the strength that was its threshold.
func Upgrade(grid core.Grid, data []byte, a *memory.Account) (_ []byte, footage time.Duration, level float32, _ error) {
	var s Saved
	packed, err := section.Decode(data, 1, &s)
	if err != nil {
		return nil, 0, 0, err
	}
	level = 1
	if s.Baseline != nil {
		level = s.Baseline.Tail.level()
		s.Baseline.DropStays()
	}
	upgraded := section.Encode(sectionVersion, s)
	for observation := range slices.Chunk(packed, flow.PackedSize+1) {
		upgraded = append(upgraded, observation[:len(observation)-1]...)
	}
	return upgraded, s.Watched, level, upgradeRecurrence(grid, data, level, a)
}

// DropStays takes their element out of a baseline of format 1 or 2.
func (b *Baseline) DropStays() {
	b.Atoms = withoutStay(b.Atoms)
	if b.Excuse != nil {
		b.Excuse.Atoms = withoutStay(b.Excuse.Atoms)
	}
}

func withoutStay(atoms *core.Matrix) *core.Matrix {
	if !validAtoms(atoms, elements+1) {
		return atoms
	}
	shorter := core.NewMatrix(atoms.Rows, elements)
	for q := range atoms.Rows {
		copy(shorter.Row(q), atoms.Row(q))
	}
	return shorter
}

// upgradeRecurrence reads the three highest strengths of each cell and cause, the stay's last.
func upgradeRecurrence(grid core.Grid, data []byte, level float32, a *memory.Account) error {
	var old struct {
		Watched    time.Duration
		Recurrence *struct{ Highest [][3]float32 }
	}
	if _, err := section.Decode(data, 1, &old); err != nil || old.Recurrence == nil {
		return err
	}
	highest, each := old.Recurrence.Highest, len(causes)+1
	if len(highest) != grid.Cells()*each || !(level > 0) {
		return errors.New("the long memory is out of range")
	}
	for measure := range causes {
		a.InheritUsual(measure, old.Watched, func(cell int) float32 { return highest[cell*each+measure][2] / level })
	}
	return nil
}
