package detect

import (
	"cmp"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

// scoreMemory is the time constant with which a frame's score falls. It bridges
// the moment in which one thing hides another.
const scoreMemory = 150 * time.Millisecond

// analyse takes a usable frame through the stages.
func (d *Detector) analyse(f Frame, still bool) error {
	sensor := d.view.sensor
	follows, err := sensor.Separate(d.picture(f, still))
	if err != nil {
		return err
	}
	if !follows {
		d.lose()
	}
	d.done(stageBackground)
	complete := sensor.Measure()
	d.done(stageMotion)
	if !complete {
		return d.guard(f)
	}
	if err := d.beginFrame(f); err != nil {
		return err
	}
	d.score(f)
	d.done(stageScore)
	err = d.learn(f.Time)
	d.done(stageLearn)
	return err
}

func (d *Detector) picture(f Frame, still bool) sense.Picture {
	return sense.Picture{
		Pix: f.Pix, Time: f.Time, Clock: f.Clock, Period: d.pace.Period, Still: still, Armed: d.areas.anyArmed,
		Patched: d.health.Patched(), Stays: d.areas.stays,
	}
}

func (d *Detector) beginFrame(f Frame) error {
	d.frame = cue.Frame{
		Frame: &d.view.sensor.Frame, Intruded: d.events.IsIntruded(), Blinded: d.health.Blinded(),
		Live: d.settings.Live, People: d.frame.People[:0],
	}
	if d.network != nil && d.network.Name() != "" {
		d.frame.Network = d.network
	}
	if d.areas.anyArmed {
		d.frame.Armed = d.areas.armed
	}
	clear(d.blockAt)
	d.result.Blocks = d.result.Blocks[:0]
	return d.name(f)
}

// guard looks for intruders in a frame that is of no other use.
func (d *Detector) guard(f Frame) error {
	if !d.areas.anyArmed {
		return nil
	}
	if err := d.beginFrame(f); err != nil {
		return err
	}
	for _, j := range d.view.judges {
		if j.spec.Guards {
			readings, _ := j.weigh(&d.frame)
			d.addAll(j, readings, f.Time)
		}
	}
	d.events.Gather(f.Number, f.Time, d.frame.Frame, d.view.namer.Sightings)
	return nil
}

// score has each cue read the frame, and gives the flagged blocks to the events.
func (d *Detector) score(f Frame) {
	r, v := &d.result, d.view
	r.Score = scalar.Flush(r.Score * scalar.Decay(d.frame.Elapsed, scoreMemory))
	// Nothing about an intruder may become usual.
	learns := !d.frame.Intruded && !d.settings.NoLearning
	if learns {
		v.memory.Advance(d.frame.Elapsed, d.frame.Age, d.frame.Clock)
	}
	for j := range d.reading {
		readings, strongest := j.weigh(&d.frame)
		if j.account == nil || (d.warm() && !j.account.Rehearsing()) {
			j.setThresholds(v.memory, d.settings.Sensitivity, d.areas.sensitivity)
			d.addAll(j, readings, f.Time)
			d.considerNearMiss(j, strongest)
		}
		if j.account != nil && learns {
			d.remember(j, readings, strongest)
		}
	}
	d.events.Gather(f.Number, f.Time, d.frame.Frame, v.namer.Sightings)
	if d.events.HasProwler() { // who would otherwise be usual by their third night
		v.memory.Disregard()
	}
	d.spend()
	d.events.Record(d.frame.Observations, d.frame.Elapsed)
}

// spend tells the memory of the frame's events.
func (d *Detector) spend() {
	for _, c := range d.events.Changes() {
		if c.Cause.Intrusion {
			continue
		}
		if c.Phase == event.Started {
			d.view.memory.Spend()
		}
		d.view.memory.Echo(c.Cause.Group != cue.Passing)
	}
}

// reading yields the judges of the cues that have something to read at the camera's pace, and with its network.
func (d *Detector) reading(yield func(*judge) bool) {
	for _, j := range d.view.judges {
		isIdle := (j.spec.Moving && d.pace.Slow()) || (j.spec.Networked && d.frame.Network == nil)
		if !isIdle && !yield(j) {
			return
		}
	}
}

// remember gives the memory a cue's part of the frame.
func (d *Detector) remember(j *judge, readings []cue.Reading, strongest *cue.Reading) {
	for i := range readings {
		// Short stays must not make a long one usual.
		if r := &readings[i]; r.Stay == 0 || r.Stay >= d.areas.stays[r.Cell] {
			j.account.Note(r.Measure, r.Cells, j.values[i])
		}
	}
	if !d.warm() {
		j.account.Close(0, d.frame.Elapsed)
		return
	}
	if strongest != nil && !j.account.Rehearsing() {
		cause := strongest.Cause
		j.account.Tally(&d.view.episodes[cause.Group.Index], j.peak.level, cmp.Or(j.spec.Hold, 1), cause.Wait(d.pace.Period))
	}
	j.account.Close(j.peak.level, d.frame.Elapsed)
}

func (d *Detector) learn(now time.Duration) error {
	if d.events.IsIntruded() || d.settings.NoLearning {
		return nil
	}
	d.withheld = d.events.AppendWithheld(d.withheld[:0], now)
	refits := d.view.fitter.Refits()
	for j := range d.reading {
		if learner, ok := j.Cue.(cue.Learner); ok {
			if err := learner.Learn(&d.frame, d.withheld); err != nil {
				return err
			}
		}
	}
	d.result.Refitted = d.view.fitter.Refits() > refits
	return nil
}

// interrupt keeps the next frame from being compared with the last.
func (d *Detector) interrupt() {
	d.view.sensor.Interrupt()
	d.lose()
}

// lose drops what was being followed from frame to frame.
func (d *Detector) lose() {
	for _, j := range d.view.judges {
		if follower, ok := j.Cue.(cue.Follower); ok {
			follower.Interrupt()
		}
		j.peak = sustainedPeak{}
	}
	d.result.Score, d.result.Blocks = 0, d.result.Blocks[:0]
}
