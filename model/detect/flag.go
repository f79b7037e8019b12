package detect

import (
	"cmp"
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/detect/internal/sense/light"
)

// heldScore is that of a reading which is flagged only for being part of an open event.
const heldScore = 1.01

func (d *Detector) addAll(j *judge, readings []cue.Reading, now time.Duration) {
	for i := range readings {
		d.add(j, &readings[i], j.values[i], now)
	}
}

// add scores each cell of a reading, which was of some value and now has its strength.
func (d *Detector) add(j *judge, r *cue.Reading, value float32, now time.Duration) {
	score := r.Value / j.thresholds[r.Cell]
	if score < harmless*cmp.Or(j.spec.Hold, 1) && r.Cells.Size() != image.Pt(1, 1) {
		d.result.Score = max(d.result.Score, score/j.doubt)
		return
	}
	box := image.Rectangle{r.Cells.Min.Mul(core.BlockSide), r.Cells.Max.Mul(core.BlockSide)}
	// Doubt is of new events alone.
	held := score > cmp.Or(j.spec.Hold, 1) && (j.spec.Hold > 0 || j.doubt > 1) &&
		d.events.Holds(event.Patch{Box: box, Cause: r.Cause, Stay: r.Stay}, now)
	var flagged bool
	for cell := range d.grid.Within(r.Cells) {
		if !d.heeds(r, cell) {
			continue
		}
		score := r.Value / j.thresholds[cell]
		if held {
			score = max(score, heldScore)
		} else {
			score /= j.doubt
		}
		d.show(cell, score)
		if score > 1 {
			flagged = true
			d.events.Flag(d.patch(j, r, cell, value, score))
		}
	}
	if flagged && j.account != nil {
		j.account.Flag(r.Measure, r.Cells, j.cited(value), r.Cause.Wait(d.pace.Period))
	}
}

// heeds reports whether a reading counts at a cell. Where it is armed, one visit is one event: of the
// other causes only those that last count, and only while nobody is there.
func (d *Detector) heeds(r *cue.Reading, cell int) bool {
	switch cause, wait := r.Cause, d.areas.stays[cell]; {
	case d.areas.ignored[cell]:
		return false
	case cause.Intrusion:
		return d.areas.armed[cell]
	case wait > 0 && (r.Stay < wait || Cause(cause.Name) != StaysTooLong):
		return false
	}
	return !d.areas.armed[cell] || (r.Cause.Group == cue.Lasting && !d.frame.Intruded)
}

// show puts a cell's score in the result.
func (d *Detector) show(cell int, score float32) {
	r := &d.result
	r.Score = max(r.Score, score)
	if at := d.blockAt[cell]; at > 0 {
		r.Blocks[at-1].Score = max(r.Blocks[at-1].Score, score)
	} else if score > 0 {
		r.Blocks = append(r.Blocks, BlockScore{cell, score})
		d.blockAt[cell] = uint16(len(r.Blocks))
	}
}

// patch describes a flagged cell of a reading to the events.
func (d *Detector) patch(j *judge, r *cue.Reading, cell int, value, score float32) event.Patch {
	f, box := &d.frame, d.grid.Bounds(cell)
	p := event.Patch{
		Box: box, Cell: cell, Score: score, Weight: score, Cause: r.Cause, Stay: r.Stay,
		Zones: uint64(d.areas.zones[cell]), Cues: j.bits,
		Sums: event.Sums{Blocks: 1, Shade: light.Shade(f.Pix, f.Background, d.grid.Size().X, box)},
	}
	if j.account != nil {
		p.UnseenFor = j.unseenFor(min(r.Value, j.tempered*j.account.Strength(r.Measure, r.Cell, value)))
		p.Wanted = j.wanted(r, value) > 1
	}
	if r.Cause.Crowd != nil {
		p.Fast, p.LogSpeedRatios = 1, cmp.Or(r.LogSpeed, scalar.RoughLog(value/j.account.Usual(r.Measure, cell)))
	}
	if at, moves := flow.Search(f.Observations, cell); moves {
		p.Moving = 1
		p.VX, p.VY = f.Observations[at].Velocity()
		p.Speed = scalar.Sqrt(p.VX*p.VX + p.VY*p.VY)
	}
	return p
}
