package detect

import (
	"image"
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// A near miss takes in the readings that touch it, within nearCells, and have nearShare of its strength.
// Only those with citedShare are asked for, since each lowers the bar at its place.
const nearCells, nearShare, citedShare = 2, 0.7, 0.9

// considerNearMiss makes a cue's strongest reading the frame's near miss, if no other has come nearer.
func (d *Detector) considerNearMiss(j *judge, strongest *cue.Reading) {
	if strongest == nil || j.account == nil || !d.heeds(strongest, strongest.Cell) {
		return
	}
	score := j.peak.level / j.thresholds[strongest.Cell] / j.doubt
	if score >= harmless && score > d.result.Nearly {
		d.result.Nearly, d.nearest, d.nearReading = min(score, 1), j, strongest
	}
}

// NearMiss returns what the latest frame's [Result.Nearly] is of, as if it were an event, and its example
// for [Detector.Want]. That is nil if there is none.
func (d *Detector) NearMiss(f Frame) (Event, *Example) {
	if d.result.Nearly == 0 {
		return Event{}, nil
	}
	j, top := d.nearest, d.nearReading
	s := &storedExample{Version: exampleVersion, Grid: d.grid, Take: new(flow.Segment), Cause: Cause(top.Cause.Name)}
	e := Event{
		FirstFrame: f.Number, LastFrame: f.Number, FirstTime: f.Time, LastTime: f.Time,
		Cause: s.Cause, Score: d.result.Nearly, Dwell: top.Stay, Zones: d.areas.zones[top.Cell],
		UnseenFor: j.account.UnseenFor(j.peak.level),
	}
	var cells image.Rectangle
	for i := range j.readings {
		r := &j.readings[i]
		if r.Value >= nearShare*top.Value && r.Cause == top.Cause && r.Cells.Overlaps(top.Cells.Inset(-nearCells)) {
			cells = cells.Union(r.Cells)
			if r.Value >= citedShare*top.Value {
				j.account.Cite(&s.Peaks, r.Measure, r.Cells, j.cited(j.values[i]))
			}
		}
		if r == top {
			e.SpeedRatio = float32(math.Exp(float64(d.patch(j, r, r.Cell, j.values[i], 0).LogSpeedRatios)))
		}
	}
	s.describe(j, cells, true)
	if j.witness != nil { // or it would soon find the thing usual, and temper it away
		s.describe(j.witness, cells, true)
	}
	e.Boxes = []image.Rectangle{{cells.Min.Mul(core.BlockSide), cells.Max.Mul(core.BlockSide)}}
	return e, &Example{s}
}
