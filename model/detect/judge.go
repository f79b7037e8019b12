package detect

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// harmless is the strength under which a reading is not worth filtering, nor showing cell by cell.
const harmless = 0.5

// A judge has the memory weigh one cue's readings.
type judge struct {
	cue.Cue
	spec cue.Spec
	// bit is the cue's own in an event's set of them, and bits has its witness's too.
	bit, bits uint8
	// witness is nil if it has none. Top is the latest frame's highest strength, and tempered
	// by what factor the witness has changed that.
	witness       *judge
	top, tempered float32
	// account is nil if the cue has no measures.
	account *memory.Account
	filter  *cue.Filter
	peak    sustainedPeak
	// unseen is of the peak, or negative until it is needed.
	unseen time.Duration
	// readings are the latest, which have strengths in place of their values. Strengths holds those as
	// the memory gave them, before any was raised for being wanted.
	readings          []cue.Reading
	values, strengths []float32
	// thresholds has one for each cell, as of a revision of the memory.
	thresholds []float32
	revision   int
	// doubt is by what factor a new event must pass them.
	doubt float32
}

func newJudge(grid core.Grid, m *memory.Memory, c cue.Cue, earlier []*judge) *judge {
	j := &judge{Cue: c, spec: c.Spec(), doubt: 1, tempered: 1, thresholds: slices.Repeat([]float32{1}, grid.Cells())}
	j.bit = 1 << len(earlier)
	j.bits = j.bit
	for _, other := range earlier {
		if other.spec.Name == j.spec.Witness {
			j.witness, j.bits = other, j.bit|other.bit
		}
	}
	if len(j.spec.Measures) > 0 {
		j.account = m.Open(j.spec.Name, j.spec.Measures)
	}
	if j.spec.Filtered {
		j.filter = cue.NewFilter(grid)
	}
	return j
}

// weigh returns a frame's readings with strengths for their values, and the strongest of them,
// which is nil if there are none.
func (j *judge) weigh(f *cue.Frame) (readings []cue.Reading, strongest *cue.Reading) {
	readings = j.Read(f)
	j.readings, j.values, j.strengths = readings, j.values[:0], j.strengths[:0]
	for i := range readings {
		r := &readings[i]
		j.values = append(j.values, r.Value)
		if j.account != nil {
			r.Value = j.account.Strength(r.Measure, r.Cell, r.Value)
		}
		j.strengths = append(j.strengths, r.Value)
	}
	j.temper()
	for i := range readings {
		r := &readings[i]
		r.Value = j.strengths[i]
		if wanted := j.wanted(r, j.values[i]); wanted > 1 {
			r.Value = max(r.Value, wanted*j.thresholds[r.Cell]*j.doubt)
		}
	}
	if j.filter != nil {
		j.filter.Apply(readings, f, harmless)
	}
	j.top = 0
	for i := range readings {
		// To be wanted is not to be rare, and must not raise the threshold.
		if strength := min(readings[i].Value, j.strengths[i]); strength > j.top {
			strongest, j.top = &readings[i], strength
		}
	}
	j.peak.add(j.top, f.Elapsed, f.Slow)
	j.unseen = -1
	return readings, strongest
}

// temper scales the strengths, so that the highest is the geometric mean of its own and the witness's.
func (j *judge) temper() {
	if j.witness == nil || len(j.strengths) == 0 {
		return
	}
	j.tempered = scalar.Sqrt(j.witness.top / max(slices.Max(j.strengths), scalar.Negligible))
	core.Scale(j.strengths, j.tempered)
}

// cited returns a value as a verdict holds it. Without its witness it may be one that comes all day.
func (j *judge) cited(value float32) float32 { return value * j.tempered }

func (j *judge) wanted(r *cue.Reading, value float32) float32 {
	if j.account == nil {
		return 0
	}
	return j.account.Wanted(r.Measure, r.Cell, j.cited(value))
}

// setThresholds works them out again if the memory or the settings have changed.
func (j *judge) setThresholds(m *memory.Memory, sensitivity float64, sensitivities []float64) {
	if j.account == nil {
		return
	}
	j.doubt = j.account.Doubt(sensitivity, j.spec.Hold > 0)
	if j.revision == m.Revision() {
		return
	}
	j.revision = m.Revision()
	for cell, sensitivity := range sensitivities {
		if cell > 0 && sensitivity == sensitivities[cell-1] {
			j.thresholds[cell] = j.thresholds[cell-1]
		} else {
			j.thresholds[cell] = j.account.Threshold(sensitivity)
		}
	}
}

// unseenFor returns how long the cue has watched without seeing as much as a strength. It
// claims nothing for one that is under the frame's peak.
func (j *judge) unseenFor(strength float32) time.Duration {
	if strength < j.peak.level {
		return 0
	}
	if j.unseen < 0 {
		j.unseen = j.account.UnseenFor(j.peak.level)
	}
	return j.unseen
}

// A sustainedPeak follows the highest level that a strength has kept for long enough
// to start an event.
type sustainedPeak struct {
	level float32
	// latest holds the last frames, newest first: enough of them at 20 a second.
	latest [8]struct {
		strength float32
		elapsed  time.Duration
	}
}

func (p *sustainedPeak) add(strength float32, elapsed time.Duration, slow bool) {
	copy(p.latest[1:], p.latest[:])
	p.latest[0].strength, p.latest[0].elapsed = strength, elapsed
	p.level = strength
	var span time.Duration
	for i := 1; i < len(p.latest) && span < event.ConfirmAfter && !slow; i++ {
		span += p.latest[i-1].elapsed
		p.level = min(p.level, p.latest[i].strength)
	}
}
