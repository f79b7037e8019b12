package coarse

import (
	"errors"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// Upgrade reads a section of a model of format 2: the most of each measure that was usual.
func Upgrade(grid core.Grid, data []byte, a *memory.Account) error {
	var old struct {
		Mass, Speed struct{ Usual []float32 }
		Footage     time.Duration
	}
	if _, err := section.Decode(data, 1, &old); err != nil {
		return err
	}
	byCell, ok := spread(grid, old.Mass.Usual, old.Speed.Usual)
	if !ok {
		return errors.New("the ceilings are out of range")
	}
	for measure, usual := range byCell {
		a.InheritUsual(measure, old.Footage, usual)
	}
	return nil
}

// UpgradeMark adds to a verdict what an example of format 2 kept, if that can be read.
func UpgradeMark(grid core.Grid, kept []byte, v *memory.Verdict) {
	var old struct{ Mass, Speed []float32 }
	if _, err := section.Decode(kept, 1, &old); err != nil {
		return
	}
	byCell, _ := spread(grid, old.Mass, old.Speed)
	for measure, peak := range byCell {
		v.Add(grid, measures[measure].Name, peak)
	}
}

// spread returns each measure by cell, given it in its own layout.
func spread(grid core.Grid, masses, speeds []float32) (byCell []func(cell int) float32, ok bool) {
	c := New(grid)
	if len(masses) != len(c.mass.means) || len(speeds) != len(c.speed.speeds) || !core.InRange(masses) ||
		!core.InRange(speeds) {
		return nil, false
	}
	return []func(cell int) float32{
		mass:  func(cell int) float32 { return masses[c.mass.placeOf[cell]] },
		speed: func(cell int) float32 { return speeds[c.speed.placeOf[cell]] },
	}, true
}
