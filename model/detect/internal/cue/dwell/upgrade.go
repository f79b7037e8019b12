package dwell

import (
	"errors"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// typicalClarity stands in for that of the things which format 2 only timed.
const typicalClarity = 0.1

// Upgrade reads a section of a model of format 2: how long things might stay at each cell.
func Upgrade(grid core.Grid, data []byte, a *memory.Account) error {
	var limits []time.Duration
	if _, err := section.Decode(data, 1, &limits); err != nil {
		return err
	}
	if len(limits) > grid.Cells() {
		return errors.New("the stays do not fit the grid")
	}
	a.InheritUsual(arrival, 0, func(cell int) float32 {
		if cell >= len(limits) || limits[cell] <= leastStay {
			return 0
		}
		return typicalClarity * stayWeight(limits[cell])
	})
	return nil
}

// UpgradeMark adds to a verdict an example of format 1 or 2, which excused any stay at some cells.
func UpgradeMark(grid core.Grid, stayed map[int]bool, v *memory.Verdict) {
	const anyStay = 8 * typicalClarity
	v.Add(grid, New(grid).Spec().Measures[arrival].Name, func(cell int) float32 {
		if stayed[cell] {
			return anyStay
		}
		return 0
	})
}
