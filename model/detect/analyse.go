package detect

import "time"

// longestGap is the most time between two frames over which motion is measured.
const longestGap = 1500 * time.Millisecond

// analyse takes a usable frame through the stages.
func (d *Detector) analyse(f Frame) error {
	elapsed := f.Time - d.analysed
	if !d.flowing || elapsed <= 0 || elapsed > longestGap {
		d.interrupt()
		elapsed = Interval
	}
	pix := d.steadier.steady(f.Pix)
	restarted, err := d.foreground.separate(pix, elapsed)
	if err != nil {
		return err
	}
	if restarted {
		d.interrupt()
		d.stays.forget()
	}
	if err := d.steadier.follow(d.foreground.tracker, restarted); err != nil {
		return err
	}
	if d.scorer.norm != nil {
		d.stays.watch(pix, d.steadier.still, elapsed)
	}
	d.analysed, d.flowing = f.Time, true
	d.done(StageBackground)

	frame, measured := d.motion.measure(d.foreground, f.Time)
	if d.done(StageMotion); !measured {
		return nil
	}
	if d.scorer.norm != nil {
		d.marked = d.stays.mark(append(d.marked[:0], frame...))
		frame = d.marked
		d.judge(f, d.moment(frame, pix, elapsed))
		d.done(StageScore)
	}
	d.usual = d.events.withhold(d.scorer.excuser.withhold(d.usual[:0], frame), f.Time)
	norm, err := d.learner.observe(d.moment(d.usual, pix, elapsed))
	if d.result.Refitted = norm != nil; norm != nil {
		d.adopt(norm)
	}
	d.done(StageLearn)
	return err
}

// moment is valid until the next.
func (d *Detector) moment(frame []observation, pix []uint8, elapsed time.Duration) moment {
	if d.pixels = d.pixels[:0]; d.settings.Recipe.Descriptor == Pixels {
		d.pixels = appendPixels(d.pixels, frame, d.grid, pix)
	}
	return moment{frame, elapsed, d.pixels}
}

// judge scores a frame's blocks, and gives the flagged ones to the events.
func (d *Detector) judge(f Frame, m moment) {
	norm, r, frame, elapsed := d.scorer.norm, &d.result, m.blocks, m.elapsed
	r.Blocks = r.Blocks[:0]
	var top float32
	for i, strength := range d.scorer.score(m) {
		o := &frame[i]
		block := BlockScore{int(o.Cell), strength / d.areas.threshold[o.Cell]}
		r.Blocks, top = append(r.Blocks, block), max(top, block.Score)
		if block.Flagged() {
			d.events.flag(patch{
				box: d.grid.Bounds(block.Cell), blocks: 1, score: block.Score, cause: d.scorer.cause(i), zones: d.areas.zones[o.Cell],
				excess: o.logSpeed() - norm.Places.Speed.Mean[o.Cell], dwell: d.stays.dwell[o.Cell],
			})
		}
	}
	r.Score = hold(r.Score, top, elapsed)
	d.events.gather(f.Number, f.Time, len(frame))
	d.events.record(frame, elapsed)
}

// interrupt keeps the next frame from being compared with the last.
func (d *Detector) interrupt() {
	d.flowing = false
	d.motion.forget()
	d.scorer.forget()
	d.learner.cut()
	d.result.Score, d.result.Blocks = 0, d.result.Blocks[:0]
}
