package scene

import (
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const sectionVersion = 2

// saved is the cue's section. Its field names are part of the format.
type saved struct {
	Scales [len(sizes)]struct {
		// A dictionary's strip has no room to spare here.
		Dictionaries []dictionary
		Backlog      []float32
	}
	Taken time.Duration
}

// Save implements [section.Part].
func (c *Cue) Save() []byte {
	s := saved{Taken: c.taken}
	for i, scale := range c.scales {
		s.Scales[i].Backlog = scale.outliers.backlog
		for j := range scale.blocks {
			d := scale.blocks[j].dictionary
			d.Strip = make([]uint8, len(d.Atoms)*pixels)
			copyStrip(d.Strip, scale.blocks[j].Strip, len(d.Atoms))
			s.Scales[i].Dictionaries = append(s.Scales[i].Dictionaries, d)
		}
	}
	return section.Encode(sectionVersion, s)
}

// copyStrip copies so many atoms between strips of any widths.
func copyStrip(to, from []uint8, atoms int) {
	for y := range side {
		copy(to[y*len(to)/side:][:atoms*side], from[y*len(from)/side:])
	}
}

// Restore implements [section.Part].
func (c *Cue) Restore(data []byte) error {
	var s saved
	if _, err := section.Decode(data, sectionVersion, &s); err != nil {
		return err
	}
	c.taken, c.restored = s.Taken, true
	for i, scale := range c.scales {
		stored := s.Scales[i]
		fits := len(stored.Dictionaries) == len(scale.blocks) && len(stored.Backlog) == len(scale.outliers.backlog)
		if !fits || !core.InRange(stored.Backlog) || slices.ContainsFunc(stored.Dictionaries, dictionary.damaged) {
			return errors.New("the looks do not fit the grid")
		}
		scale.outliers.backlog = stored.Backlog
		for j, d := range stored.Dictionaries {
			b := &scale.blocks[j]
			b.Atoms, b.Bar = append(b.Atoms, d.Atoms...), d.Bar
			copyStrip(b.Strip, d.Strip, len(d.Atoms))
		}
	}
	return nil
}

func (d dictionary) damaged() bool {
	return len(d.Atoms) > maxAtoms || len(d.Strip) != len(d.Atoms)*pixels || !core.InRange([]float32{d.Bar})
}
