package scene

import (
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// Version 2 of the pixels' section has no fitted atoms.
const oldestVersion, pixelsVersion, learnedVersion = 2, 3, 1

// These are the sections. Their field names are part of the format.
type (
	savedPixels struct {
		Scales        [len(sizes)]savedScale
		Taken, Fitted time.Duration
	}
	savedLearned struct {
		// Network is empty if there has been none.
		Network                string
		Scale                  savedScale
		Taken, Fitted, Footage time.Duration
	}
)

type savedScale struct {
	// A dictionary's strip has no room to spare here.
	Dictionaries []dictionary
	Backlog      []float32
}

// Save implements [section.Part].
func (c *Pixels) Save() []byte {
	s := savedPixels{Taken: c.taken, Fitted: c.fitted}
	for i, scale := range c.scales {
		s.Scales[i] = scale.save()
	}
	return section.Encode(pixelsVersion, s)
}

// Save implements [section.Part].
func (c *Learned) Save() []byte {
	s := savedLearned{Network: c.network, Taken: c.taken, Fitted: c.fitted, Footage: c.footage}
	if c.network != "" {
		s.Scale = c.scales[0].save()
	}
	return section.Encode(learnedVersion, s)
}

func (s *scale) save() savedScale {
	stored := savedScale{Backlog: s.outliers.backlog}
	for i := range s.blocks {
		d := s.blocks[i].dictionary
		d.Strip = make([]uint8, len(d.Atoms)*pixels)
		copyStrip(d.Strip, s.blocks[i].Strip, len(d.Atoms))
		stored.Dictionaries = append(stored.Dictionaries, d)
	}
	return stored
}

// copyStrip copies so many looks between strips of any widths.
func copyStrip(to, from []uint8, atoms int) {
	for y := range side {
		copy(to[y*len(to)/side:][:atoms*side], from[y*len(from)/side:])
	}
}

// Restore implements [section.Part].
func (c *Pixels) Restore(data []byte) error {
	var s savedPixels
	if _, err := section.DecodeAny(data, oldestVersion, pixelsVersion, &s); err != nil {
		return err
	}
	c.taken, c.fitted, c.restored = s.Taken, s.Fitted, true
	for i, scale := range c.scales {
		if err := scale.restore(s.Scales[i]); err != nil {
			return err
		}
	}
	return nil
}

// Restore implements [section.Part].
func (c *Learned) Restore(data []byte) error {
	var s savedLearned
	if _, err := section.Decode(data, learnedVersion, &s); err != nil || s.Network == "" {
		return err
	}
	c.open(s.Network)
	c.taken, c.fitted, c.footage, c.restored = s.Taken, s.Fitted, s.Footage, true
	return c.scales[0].restore(s.Scale)
}

func (s *scale) restore(stored savedScale) error {
	fits := len(stored.Dictionaries) == len(s.blocks) && len(stored.Backlog) == len(s.outliers.backlog)
	if !fits || !core.InRange(stored.Backlog) || slices.ContainsFunc(stored.Dictionaries, dictionary.damaged) {
		return errors.New("the looks do not fit the grid")
	}
	s.outliers.backlog = stored.Backlog
	for i, d := range stored.Dictionaries {
		b := &s.blocks[i]
		b.Atoms, b.Bar, b.Fitted = append(b.Atoms, d.Atoms...), d.Bar, d.Fitted
		copyStrip(b.Strip, d.Strip, len(d.Atoms))
	}
	return nil
}

func (d dictionary) damaged() bool {
	return max(len(d.Atoms), len(d.Fitted)) > maxAtoms || len(d.Strip) != len(d.Atoms)*pixels ||
		!core.InRange([]float32{d.Bar})
}
