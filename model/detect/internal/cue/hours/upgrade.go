package hours

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// An entry is the highest activity of one half hour, in models and examples of format 2.
type entry struct {
	// Slot counts half hours from 1970, by the clock on the wall.
	Slot int
	Peak activity
}

func (e entry) valid() bool { return e.Slot > 0 && e.Slot < 1<<30 && core.InRange(e.Peak[:]) }

func (e entry) clock() time.Time { return time.Unix(int64(e.Slot)*30*60, 0).UTC() }

func (e entry) peaks(grid core.Grid) func(cell int) float32 {
	return func(cell int) float32 { return e.Peak[zoneOf(grid, cell)] }
}

// Upgrade reads a section of a model of format 2. It returns the strength that was its threshold.
func Upgrade(grid core.Grid, data []byte, a *memory.Account) (level float32, _ error) {
	var entries []entry
	if _, err := section.Decode(data, 1, &entries); err != nil {
		return 0, err
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.Slot, b.Slot) })
	for _, e := range entries {
		if !e.valid() {
			return 0, errors.New("the calendar is out of range")
		}
		a.InheritPeaks(0, e.clock(), e.peaks(grid))
	}
	return measure.Margin, nil
}

// UpgradeMark adds to a verdict what an example of format 2 kept, if that can be read.
func UpgradeMark(grid core.Grid, kept []byte, v *memory.Verdict) {
	var e entry
	if _, err := section.Decode(kept, 1, &e); err == nil && e.valid() {
		v.Add(grid, measure.Name, e.peaks(grid))
		v.At(e.clock())
	}
}
