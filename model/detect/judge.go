package detect

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/light"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
)

// A policy says how one cue's strengths become scores.
type policy struct {
	// name is that of the cue's section in a model.
	name string
	// perDay is the cue's share of a day's events, at the default sensitivity.
	perDay float64
	// silentFor is how long its record must be before it is scored.
	silentFor time.Duration
	// Once the cue has flagged a block, its thresholds are lowered by hysteresis until
	// it has flagged none for holdFor. So a strength that wavers gives one event.
	hysteresis float32
	// filtered says that moving light and things on the lens would fool the cue.
	filtered bool
}

const (
	holdFor = 30 * time.Second
	// heldScore is the most that hysteresis makes of a score.
	heldScore = 1.01
	// Blocks under harmlessShare of a cue's least threshold are not worth filtering.
	harmlessShare = 0.5
)

// A judge turns one cue's strengths into scores, by a threshold for each cell.
type judge struct {
	cue.Cue
	policy
	areas  *areas
	filter *light.Filter
	record *rarity.Record
	peak   sustainedPeak
	// thresholds were worked out from tail and the record, unless tail is nil.
	thresholds []float32
	tail       *rarity.Tail
	// held is how much longer the hysteresis applies.
	held time.Duration
}

func newJudge(grid core.Grid, areas *areas, c cue.Cue, p policy) *judge {
	return &judge{
		Cue: c, policy: p, areas: areas, filter: light.NewFilter(grid),
		record: rarity.NewRecord(p.silentFor > 0), thresholds: make([]float32, grid.Cells()),
	}
}

// judge has the cue score a frame, and passes on each block with its score. Usual says
// that the frame's strength belongs in the record.
func (j *judge) judge(f *cue.Frame, usual bool, yield func(j *judge, b cue.Block, score float32)) {
	blocks := j.Score(f)
	tail := j.Tail()
	if tail == nil {
		return
	}
	if j.filtered {
		j.filter.Apply(blocks, f, harmlessShare*tail.Level(rarity.DefaultSensitivity))
	}
	var top float32
	for i := range blocks {
		if blocks[i].Strength > top {
			top = blocks[i].Strength
		}
	}
	j.peak.add(top, f.Elapsed)
	level := j.peak.level
	if !usual {
		level = 0
	}
	if j.perDay > 0 && j.record.Add(level, f.Elapsed) {
		j.tail = nil
	}
	if j.record.Length() < j.silentFor {
		return
	}
	if tail != j.tail {
		j.setThresholds(tail)
	}

	lowered := float32(1)
	if j.held > 0 {
		lowered -= j.hysteresis
		j.held -= f.Elapsed
	}
	var flagged bool
	for _, b := range blocks {
		score := b.Strength / j.thresholds[b.Cell]
		score = max(score, min(score/lowered, heldScore))
		flagged = flagged || score > 1
		yield(j, b, score)
	}
	if !flagged {
		return
	}
	if markable, ok := j.Cue.(cue.Markable); ok {
		markable.Keep(j.held <= 0)
	}
	j.held = holdFor
}

func (j *judge) setThresholds(tail *rarity.Tail) {
	j.tail = tail
	for cell, sensitivity := range j.areas.sensitivity {
		if cell > 0 && sensitivity == j.areas.sensitivity[cell-1] {
			j.thresholds[cell] = j.thresholds[cell-1]
		} else {
			j.thresholds[cell] = j.record.Threshold(*tail, j.perDay, sensitivity)
		}
	}
}

// unseenFor returns how long the cue has watched without seeing as much as a block shows.
func (j *judge) unseenFor(b cue.Block) time.Duration {
	return j.record.UnseenFor(min(b.Strength, j.peak.level))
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

func (p *sustainedPeak) add(strength float32, elapsed time.Duration) {
	copy(p.latest[1:], p.latest[:])
	p.latest[0].strength, p.latest[0].elapsed = strength, elapsed
	p.level = strength
	var span time.Duration
	for i := 1; i < len(p.latest) && span < cue.ConfirmAfter; i++ {
		span += p.latest[i-1].elapsed
		p.level = min(p.level, p.latest[i].strength)
	}
}
