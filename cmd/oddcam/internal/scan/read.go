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
	// A thumbnail stands for later samples until the picture changes, or for thumbnailLife.
	thumbnailLife = time.Minute
)

// A part is the unit of work, and of resuming.
type part struct {
	span
	camera *camera
	// plan is empty unless the file has a time of day.
	plan schedule.Plan
	key  string
	// These sum up its findings, which stay in the cache.
	end        time.Duration
	thumbnails int
	damage     string
	resumed    bool
	// samples and events are filled in when its looks are compared.
	samples []sample
	events  []event
}

// findings are what reading a part gives. Times are from the start of its file.
type findings struct {
	End        time.Duration
	Damage     string
	Samples    []reading
	Thumbnails []thumbnail
	Movements  []movement
}

// A reading is one sample of a part.
type reading struct {
	At        time.Duration
	Thumbnail int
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
			p.key = keyOf(c.modelKey, f.key(), p.from, p.until, plan, f.start)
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
		found, err := s.cache.load(p.key)
		p.resumed = err == nil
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
	p.thumbnails = len(found.Thumbnails)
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
	r := reader{settings: settings, masked: maskOf(settings.Ignore), open: map[int]*openEvent{}, due: p.from}
	r.Damage, err = s.play(ctx, decoder, p.span, detector, schedule.Follower{Plan: p.plan, Settings: settings}, r.see)
	if err != nil {
		return err
	}
	r.finish(detector.Break())
	p.note(&r.findings)
	return s.cache.save(p.key, &r.findings)
}

// A reader gathers a part's findings.
type reader struct {
	findings
	settings detect.Settings
	masked   *mask
	// open holds the open events, by their serial numbers.
	open map[int]*openEvent
	// due is the time of the next sample, and kept the look of the last thumbnail.
	due        time.Duration
	look, kept look
}

func (r *reader) see(f *capture.Frame, result *detect.Result) {
	r.End = f.Time + f.Period
	if result == nil {
		return
	}
	for _, e := range result.Open {
		if r.open[e.Serial] == nil {
			r.open[e.Serial] = new(openEvent)
		}
		r.open[e.Serial].follow(e, f.Time, result.Score)
	}
	r.finish(result.Changes)
	if f.Time >= r.due {
		r.due = f.Time.Truncate(samplePeriod) + samplePeriod
		r.sample(f, result.State == detect.Watching && !result.Slow)
	}
}

func (r *reader) sample(f *capture.Frame, judged bool) {
	t := thumbnailOf(f)
	r.look.set(&t, r.masked)
	last := len(r.Thumbnails) - 1
	if last < 0 || f.Time-r.Thumbnails[last].At >= thumbnailLife || r.look.differs(&r.kept) {
		r.Thumbnails = append(r.Thumbnails, t)
		r.kept = r.look
	}
	r.Samples = append(r.Samples, reading{f.Time, len(r.Thumbnails) - 1, judged})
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
