package scan

import (
	"context"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// A stretch has about stretchLength of footage. It is watched from leadIn before, since whoever
	// is there at first is taken for the scene.
	stretchLength, leadIn = 30 * time.Minute, 20 * time.Second
	// Passages that are within onePassage of each other, where two stretches meet, are one.
	onePassage = 2 * time.Second
)

// A stretch is some of a camera's footage that has no gap, with the passages in it.
type stretch struct {
	camera   *camera
	from, to time.Time
	passages []*Moment
}

// findPassages lists each time that something went through the region. That is what a camera would
// have told of, if it had been armed there.
func (s *scanner) findPassages(ctx context.Context, named []*archive.Camera) (moments []*Moment, _ error) {
	if err := s.findCameras(ctx, named, "opening", s.probe); err != nil {
		return nil, err
	}
	var stretches []*stretch
	for _, c := range s.cameras {
		c.place(s.Start)
		stretches = append(stretches, c.stretches()...)
	}
	stretches = slices.DeleteFunc(stretches, func(t *stretch) bool { return !s.Limits.admit(t.from, t.to) })
	if err := each(ctx, s, "reading", stretches, s.watch); err != nil {
		return nil, err
	}
	for _, t := range stretches {
		for i, m := range t.passages {
			last := len(moments) - 1
			if i == 0 && last >= 0 && moments[last].camera == m.camera && m.Start.Sub(moments[last].End) <= onePassage &&
				m.Start.Before(t.from.Add(onePassage)) {
				moments[last].extend(m)
			} else {
				moments = append(moments, m)
			}
		}
	}
	return moments, nil
}

func (c *camera) stretches() (all []*stretch) {
	length := c.stretch(stretchLength)
	for _, f := range c.files {
		end := f.end()
		if f.length == 0 { // it claims none
			all = append(all, &stretch{camera: c, from: f.start, to: f.start.Add(never)})
		}
		for from := f.start; from.Before(end); from = all[len(all)-1].to {
			isAfterGap := !f.follows && from.Equal(f.start)
			if last := len(all) - 1; last < 0 || isAfterGap || all[last].to.Sub(all[last].from) >= length {
				all = append(all, &stretch{camera: c, from: from})
			}
			t := all[len(all)-1]
			t.to = slices.MinFunc([]time.Time{end, from.Add(length)}, time.Time.Compare)
		}
	}
	return all
}

func (s *scanner) watch(ctx context.Context, decoder *capture.Decoder, t *stretch) error {
	settings := detect.DefaultSettings()
	settings.Ignore, settings.Recipe.Without = s.Settings.Ignore, "scene"
	settings.Zones = []detect.Zone{{Name: "region", Polygon: s.Region.polygon(), Armed: true}}
	spans := t.camera.spans(t.from.Add(-t.camera.stretch(leadIn)), t.to)
	d, err := detect.New(spans[0].file.grid(), settings)
	if err != nil {
		return err
	}
	defer d.Close()
	w := watcher{stretch: t, zones: s.Region.zones(), origin: spans[0].file.start, open: map[int]*Moment{}}
	for _, p := range spans {
		options := capture.Options{Grid: d.Grid(), FPS: s.FPS, TimeZone: s.TimeZone, From: p.from, Until: p.until}
		options.Details = s.useNetwork(d)
		for f, err := range decoder.Frames(ctx, capture.SourceOf(p.file.Clip), options) {
			if err != nil && ctx.Err() == nil {
				s.noteDamage(err.Error())
			} else if err == nil && len(f.Pix) > 0 {
				if err := w.see(d, f, instant{p.file, f.Time}); err != nil {
					return err
				}
			}
		}
	}
	t.passages = slices.DeleteFunc(t.passages, func(m *Moment) bool { return m.End.Before(t.from) })
	return context.Cause(ctx)
}

// A watcher follows a detector's events through one stretch.
type watcher struct {
	*stretch
	zones []string
	// origin is where the detector's time starts, and now how far it has come.
	origin time.Time
	now    time.Duration
	frames int
	open   map[int]*Moment
}

func (w *watcher) see(d *detect.Detector, f *capture.Frame, at instant) error {
	w.frames++
	w.now = max(at.time().Sub(w.origin), w.now+time.Millisecond) // files may overlap
	frame := f.ForDetector()
	frame.Number, frame.Time = w.frames, w.now
	result, err := d.Process(frame)
	if err != nil {
		return err
	}
	for _, e := range result.Open {
		if e.Cause != detect.Armed || e.Blinded {
			continue
		}
		m := w.open[e.Serial]
		if m == nil {
			m = &Moment{
				Start: w.origin.Add(e.FirstTime), Zones: w.zones, camera: w.camera,
				start: instant{at.file, max(0, at.offset-w.now+e.FirstTime)},
			}
			w.open[e.Serial], w.passages = m, append(w.passages, m)
		}
		m.End, m.Labels = w.origin.Add(e.LastTime), e.Labels
		m.Reason = named(alert.Reason{Kind: "moved", Text: "something came through"}, e.Labels)
		if e.Score > m.Score {
			m.Score, m.peak, m.boxes = e.Score, at, slices.Clone(e.Boxes)
		}
	}
	return nil
}
