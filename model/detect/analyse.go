package detect

import (
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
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
	d.done(StageScore)
	err = d.learn(f.Time)
	d.done(StageLearn)
	return err
}

// measure fills in d.frame, unless this one does not follow on from the last.
func (d *Detector) measure(f Frame, still bool) (ok bool, err error) {
	v := d.view
	elapsed := f.Time - d.analysed
	if !d.flowing || elapsed <= 0 || elapsed > longestGap {
		d.interrupt()
		elapsed, still = Interval, false
	}
	if still {
		v.foreground.Skip(f.Pix, elapsed)
	} else if err := d.separate(f.Pix, elapsed); err != nil {
		return false, err
	}
	if v.motion.Tail() != nil {
		v.dwell.Watch(v.foreground.Pix, v.foreground.RecentBackground(), elapsed)
	}
	v.age.advance(elapsed, f.Clock)
	d.analysed, d.flowing = f.Time, true
	d.done(StageBackground)

	var moving []flow.Observation
	if !still {
		moving, ok = d.flow.Measure(v.foreground, f.Time)
	}
	observations := v.dwell.Mark(append(d.frame.Observations[:0], moving...))
	d.frame = cue.Frame{Pix: v.foreground.Pix, Elapsed: elapsed, Age: v.age.Elapsed, Clock: f.Clock, Observations: observations}
	d.done(StageMotion)
	return ok || still, nil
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
	for _, j := range d.view.cues {
		j.judge(&d.frame, d.add)
	}
	d.events.Gather(f.Number, f.Time, len(d.frame.Observations))
	d.events.Record(d.frame.Observations, d.frame.Elapsed)
}

// add puts a block in the result, and in an event if it is flagged.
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
		d.events.Flag(event.Patch{
			Box: d.grid.Bounds(b.Cell), Blocks: 1, Score: score, Cause: b.Cause, LogSpeedRatios: b.LogSpeedRatio,
			Zones: uint64(d.areas.zones[b.Cell]), Dwell: d.view.dwell.At(b.Cell), UnseenFor: j.unseenFor(b),
		})
	}
}

func (d *Detector) learn(now time.Duration) error {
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
	for _, j := range d.view.cues {
		j.Interrupt()
		j.peak = sustainedPeak{}
	}
	d.result.Score, d.result.Blocks = 0, d.result.Blocks[:0]
}
