package scan

import (
	"context"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/schedule"
)

const (
	// A camera's footage is cut into at least leastParts, within these lengths. That does not
	// depend on the number of jobs, so the result doesn't either.
	leastParts                = 16
	shortestPart, longestPart = 30 * time.Second, 10 * time.Minute
	samplePeriod              = 2 * time.Second
)

// A part is the unit of work, and of resuming.
type part struct {
	span
	camera *camera
	// plan is empty unless the file has a time of day.
	plan schedule.Plan
	key  string
	// These sum up its findings, which stay in the cache.
	end     time.Duration
	damage  string
	resumed bool
}

// findings are what reading a part gives. Times are from the start of its file.
type findings struct {
	End       time.Duration
	Damage    string
	Samples   []reading
	Movements []movement
}

// A reading is one sample of a part.
type reading struct {
	Thumbnail thumbnail
	// Judged says that the detector was watching movement.
	Judged bool
}

func (s *scanner) divide(c *camera) {
	c.place(s.Start) // by the lengths that the files claim
	length := min(max(c.length()/leastParts, c.stretch(shortestPart)), c.stretch(longestPart)).Truncate(samplePeriod)
	for _, f := range c.files {
		plan := s.Plan
		if !f.dated && s.Start.IsZero() && !plan.IsZero() {
			plan = schedule.Plan{}
			s.Log.Warn("the file has no time of day, so the config's windows do not apply to it: give --start", "file", f.Path)
		}
		count := max(1, (f.length+length/2)/length)
		for i := range count {
			p := &part{span: span{f, i * length, (i + 1) * length}, camera: c, plan: plan}
			if i == count-1 {
				p.until = 0
			}
			p.key = keyOf(c.modelKey, f.key(), p.from, p.until, plan, f.start, s.networkName())
			c.parts = append(c.parts, p)
		}
	}
}

// readAll reads every part that the cache lacks, and gives the files their true lengths.
func (s *scanner) readAll(ctx context.Context) error {
	var parts []*part
	for _, c := range s.cameras {
		s.divide(c)
		parts = append(parts, c.parts...)
	}
	err := each(ctx, s, "resuming", parts, func(_ context.Context, _ *capture.Decoder, p *part) error {
		found := new(findings)
		p.resumed = s.cache.load(p.key, found) == nil
		if p.resumed {
			p.note(found)
		}
		return nil
	})
	left := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return p.resumed })
	if len(left) < len(parts) {
		s.Log.Info("resuming an earlier scan", "parts_done", len(parts)-len(left), "parts", len(parts))
	}
	if err == nil {
		err = each(ctx, s, "reading", left, s.read)
	}
	for _, p := range parts {
		if p.from == 0 || p.end > 0 {
			p.file.length = p.end
		}
		if p.damage != "" && p.file.damage == "" {
			p.file.damage = p.damage
			s.noteDamage(p.damage)
		}
	}
	return err
}

func (p *part) note(found *findings) {
	p.end = found.End
	p.damage = found.Damage
}

func (s *scanner) read(ctx context.Context, decoder *capture.Decoder, p *part) error {
	settings := s.Settings
	settings.RefitPeriod = never // the first minute is to be judged like the last
	detector, err := detect.Resume(p.camera.model, settings)
	if err != nil {
		return err
	}
	defer detector.Close()
	r := reader{settings: settings, open: map[int]*openEvent{}, due: p.from}
	r.Damage, err = s.play(ctx, decoder, p.span, detector, schedule.Follower{Plan: p.plan, Settings: settings}, r.see)
	if err != nil {
		return err
	}
	if err := s.readOn(ctx, decoder, p, detector, &r); err != nil {
		return err
	}
	r.finish(detector.Break())
	p.note(&r.findings)
	return s.cache.save(p.key, &r.findings)
}

// readOn follows the events that are open at a part's end into the next part, and on to their own ends.
func (s *scanner) readOn(ctx context.Context, decoder *capture.Decoder, p *part, d *detect.Detector, r *reader) error {
	const step, furthest = time.Minute, 30 * time.Minute
	r.isOver = true
	for from := p.until; from > 0 && len(r.open) > 0 && from < min(p.until+furthest, p.file.length); from += step {
		plan := schedule.Follower{Plan: p.plan, Settings: r.settings}
		if _, err := s.play(ctx, decoder, span{p.file, from, from + step}, d, plan, r.see); err != nil {
			return err
		}
	}
	return nil
}

// A reader gathers a part's findings.
type reader struct {
	findings
	settings detect.Settings
	// open holds the open events, by their serial numbers.
	open map[int]*openEvent
	// due is the time of the next sample.
	due time.Duration
	// isOver says that its part is, so that only the open events are followed.
	isOver bool
}

func (r *reader) see(f *capture.Frame, result *detect.Result) {
	if !r.isOver {
		r.End = f.Time + f.Period
	}
	if result == nil {
		return
	}
	for _, e := range result.Open {
		if r.open[e.Serial] == nil && !r.isOver {
			r.open[e.Serial] = new(openEvent)
		}
		if open := r.open[e.Serial]; open != nil {
			open.follow(e, f.Time, result.Score)
		}
	}
	r.finish(result.Changes)
	if f.Time >= r.due && !r.isOver {
		r.due = f.Time.Truncate(samplePeriod) + samplePeriod
		r.Samples = append(r.Samples, reading{thumbnailOf(f), result.State == detect.Watching && !result.Slow})
	}
}

// finish keeps the events that have ended.
func (r *reader) finish(changes []detect.Change) {
	for _, e := range changes {
		open := r.open[e.Serial]
		if e.Phase != detect.Ended || open == nil {
			continue
		}
		delete(r.open, e.Serial)
		m := open.end(e.Event)
		for i, zone := range r.settings.Zones {
			if e.Zones.Has(i) {
				m.Zones = append(m.Zones, zone.Name)
			}
		}
		r.Movements = append(r.Movements, m)
	}
}
