package detect

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/detect/internal/light"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// longestGap is the most time between two frames over which motion is measured.
	longestGap = 1500 * time.Millisecond
	// scoreMemory is the time constant with which a frame's score falls. It bridges
	// the moment in which one thing hides another.
	scoreMemory = 150 * time.Millisecond
)

// analyse takes a usable frame through the stages.
// A still one is not measured: nothing moves in it.
func (d *Detector) analyse(f Frame, still bool) error {
	measured, err := d.measure(f, still)
	if !measured {
		return err
	}
	d.score(f)
	d.done(stageScore)
	err = d.learn(f.Time)
	d.done(stageLearn)
	return err
}

// measure fills in d.frame, unless this one does not follow on from the last.
func (d *Detector) measure(f Frame, still bool) (ok bool, err error) {
	v := d.view
	elapsed := f.Time - d.analysed
	d.result.Slow = d.flowing && elapsed > longestGap
	if !d.flowing || elapsed <= 0 || elapsed > longestGap {
		d.interrupt()
		elapsed, still = Interval, false
	}
	if still {
		v.foreground.Skip(f.Pix, elapsed)
	} else if err := d.separate(f.Pix, elapsed); err != nil {
		return false, err
	}
	v.refocus(d.grid.Size())
	if v.motion.Tail() != nil || d.areas.anyArmed {
		v.dwell.Watch(v.foreground.Pix, v.foreground.RecentBackground(), v.focus, elapsed)
	}
	v.age.advance(elapsed, f.Clock)
	d.analysed, d.flowing = f.Time, true
	d.done(stageBackground)

	var moving, coarse []flow.Observation
	if !still {
		moving, ok = d.flow.Measure(&v.foreground.Layer, f.Time)
		coarse = d.measureCoarse(f.Time)
	}
	observations := v.dwell.Mark(append(d.frame.Observations[:0], moving...))
	d.frame = cue.Frame{
		Pix: v.foreground.Pix, Background: v.foreground.RecentBackground(), Focus: v.focus, Foreground: v.foreground.Contrast,
		Observations: observations, Coarse: coarse, Elapsed: elapsed, Age: v.age.Elapsed, Clock: f.Clock,
	}
	d.done(stageMotion)
	return ok || still, nil
}

// measureCoarse measures the reduced foreground, while something large is about.
func (d *Detector) measureCoarse(now time.Duration) []flow.Observation {
	const lingerFor = 500 * time.Millisecond
	fine := &d.view.foreground.Layer
	if d.reduced.Wanted(fine) {
		d.largeUntil = now + lingerFor
	}
	if now >= d.largeUntil {
		d.coarseFlow.Reset()
		return nil
	}
	d.reduced.Load(fine)
	observations, _ := d.coarseFlow.Measure(&d.reduced.Layer, now)
	return observations
}

func (d *Detector) separate(pix []uint8, elapsed time.Duration) error {
	restarted, err := d.view.foreground.Separate(pix, elapsed)
	if restarted {
		d.interrupt()
		d.view.dwell.Reset()
	}
	return err
}

// score has each cue score the frame, and gives the flagged blocks to the events.
func (d *Detector) score(f Frame) {
	r := &d.result
	clear(d.blockAt)
	r.Blocks = r.Blocks[:0]
	r.Score = scalar.Flush(r.Score * scalar.Decay(d.frame.Elapsed, scoreMemory))
	intruded := d.events.IsIntruded()
	for _, j := range d.view.cues {
		j.judge(&d.frame, !intruded, d.add)
	}
	if d.areas.anyArmed {
		for _, b := range d.armed.Find(&d.frame, d.areas.armed, intruded, d.view.dwell.At) {
			d.add(nil, b, b.Strength)
		}
	}
	d.events.Gather(f.Number, f.Time, &d.frame)
	d.events.Record(d.frame.Observations, d.frame.Elapsed)
}

// add puts a block in the result, and in an event if it is flagged. The judge is nil for an armed block.
func (d *Detector) add(j *judge, b cue.Block, score float32) {
	r := &d.result
	if at := d.blockAt[b.Cell]; at > 0 {
		r.Blocks[at-1].Score = max(r.Blocks[at-1].Score, score)
	} else {
		r.Blocks = append(r.Blocks, BlockScore{b.Cell, score})
		d.blockAt[b.Cell] = uint16(len(r.Blocks))
	}
	r.Score = max(r.Score, score)
	if score > 1 {
		d.events.Flag(d.patch(j, b, score))
	}
}

// patch describes a flagged block to the events.
func (d *Detector) patch(j *judge, b cue.Block, score float32) event.Patch {
	f, box := &d.frame, d.grid.Bounds(b.Cell)
	p := event.Patch{
		Box: box, Cell: b.Cell, Score: score, Cause: b.Cause,
		Zones: uint64(d.areas.zones[b.Cell]), Dwell: d.view.dwell.At(b.Cell),
	}
	if j != nil {
		p.Cues, p.UnseenFor = 1<<slices.Index(d.view.cues, j), j.unseenFor(b)
	}
	p.Blocks, p.ByCause[b.Cause] = 1, 1
	if b.Cause == cue.TooFast {
		p.LogSpeedRatios = b.LogSpeedRatio
	}
	p.Shade = light.Shade(f.Pix, f.Background, d.grid.Size().X, box)
	if at, moves := flow.Search(f.Observations, b.Cell); moves {
		p.Moving = 1
		p.VX, p.VY = f.Observations[at].Velocity()
		p.Speed = scalar.Sqrt(p.VX*p.VX + p.VY*p.VY)
	}
	return p
}

func (d *Detector) learn(now time.Duration) error {
	if d.events.IsIntruded() {
		return nil // nothing about an intruder may become usual
	}
	d.withheld = d.events.AppendWithheld(d.withheld[:0], now)
	refits := d.view.motion.Refits()
	for _, j := range d.view.cues {
		if err := j.Learn(&d.frame, d.withheld); err != nil {
			return err
		}
	}
	d.result.Refitted = d.view.motion.Refits() > refits
	return nil
}

// interrupt keeps the next frame from being compared with the last.
func (d *Detector) interrupt() {
	d.flowing = false
	d.flow.Reset()
	d.coarseFlow.Reset()
	d.largeUntil = 0
	for _, j := range d.view.cues {
		j.Interrupt()
		j.peak = sustainedPeak{}
	}
	d.result.Score, d.result.Blocks = 0, d.result.Blocks[:0]
}
