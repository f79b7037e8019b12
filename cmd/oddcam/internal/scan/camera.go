package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// Recorders' files overlap or fall short by some seconds. Those that are further apart than
	// longestJoin do not follow on.
	longestJoin = time.Minute
	// Video is sampled each samplePeriod.
	samplePeriod = 2 * time.Second
)

// A file is a clip with its start and its length.
type file struct {
	archive.Clip
	facts capture.Facts
	info  fs.FileInfo
	// stills has the times of a folder of them, and period is about that between two.
	stills []time.Duration
	period time.Duration
	// isGuessed says that its start is from when it last changed.
	isGuessed bool
}

func (f *file) end() time.Time { return f.Start.Add(f.Length) }

// key changes when the file does.
func (f *file) key() string {
	absolute, _ := filepath.Abs(f.Path)
	return keyOf(absolute, f.info.Size(), f.info.ModTime().UnixNano())
}

// footage leaves out the gaps between stills, which a wrong year makes vast.
func (f *file) footage() time.Duration {
	return cmp.Or(time.Duration(len(f.stills))*f.period, f.Length)
}

// offset returns the time from its start at which it has had some footage.
func (f *file) offset(footage time.Duration) time.Duration {
	if f.period == 0 {
		return footage
	} else if at := int(footage / f.period); at < len(f.stills) {
		return f.stills[at]
	}
	return f.Length
}

// part returns the clip between two amounts of its footage.
func (f *file) part(from, until time.Duration) archive.Clip {
	clip := f.Clip
	clip.From = f.offset(from)
	if until < f.footage() {
		clip.Until = max(f.offset(until), clip.From+1)
	}
	return clip
}

// A camera is the files of one view, in the order of their times.
type camera struct {
	name  string
	files []*file
	// index is its place among the cameras.
	index int
	// picture is a JPEG of its view, for the reader to draw on.
	picture []byte
	ranking
}

// findCameras gives each file its place in time. Files with no time in their paths are of one camera for each size.
func (s *scanner) findCameras(ctx context.Context, named []*archive.Camera) (err error) {
	files := make([][]*file, len(named))
	for i, c := range named {
		if files[i], err = s.filesOf(c); err != nil {
			return err
		}
	}
	isShort := func(f *file) bool { return f.Length > 0 && f.Length < indexPeriod }
	unmeasured := slices.DeleteFunc(slices.Concat(files...), isShort)
	if err := each(ctx, s, "opening", unmeasured, s.measure); err != nil {
		return err
	}
	for i, c := range named {
		for _, f := range slices.DeleteFunc(files[i], func(f *file) bool { return f.Length == 0 }) {
			s.add(c, f)
		}
	}
	if len(s.cameras) == 0 {
		return errors.New(cmp.Or(append(s.damage, "no recording can be read")...))
	} else if s.Model != nil && len(s.cameras) > 1 {
		return fmt.Errorf("a model is of one camera, and the footage is of %d, such as %s: choose one with --camera",
			len(s.cameras), s.cameras[0].name)
	}
	for _, c := range s.cameras {
		s.place(c)
	}
	return nil
}

// filesOf spares the opening of short files, as Frigate's are, whose lengths the next one's name gives.
func (s *scanner) filesOf(c *archive.Camera) (files []*file, _ error) {
	out, _ := filepath.Abs(s.Out)
	for i, clip := range c.Clips {
		info, err := os.Stat(clip.Path)
		if absolute, _ := filepath.Abs(clip.Path); err != nil {
			s.noteDamage(err)
			continue
		} else if absolute == filepath.Join(out, SummaryName) || filepath.Dir(absolute) == filepath.Join(out, clipsName) {
			return nil, fmt.Errorf("%s: is an input, and would be overwritten: choose another --out", clip.Path)
		}
		clip.Length = 0
		if i > 0 && i+1 < len(c.Clips) && !clip.Start.IsZero() && !info.IsDir() && s.Start.IsZero() && s.FPS == 0 {
			clip.Length = c.Clips[i+1].Start.Sub(clip.Start)
		}
		if i == 0 || c.Clips[i-1].Path != clip.Path {
			files = append(files, &file{Clip: clip, info: info})
		}
	}
	return files, nil
}

func (s *scanner) measure(ctx context.Context, decoder *capture.Decoder, f *file) (err error) {
	f.facts, err = decoder.Measure(ctx, f.Clip, capture.Options{FPS: s.FPS, TimeZone: s.TimeZone})
	f.Length = f.facts.Length
	if stills := f.Stills(s.TimeZone); err == nil && len(stills.Times) > 1 && s.FPS == 0 {
		f.stills, f.period = stills.Times, stills.Period()
		f.Length = f.stills[len(f.stills)-1] + f.period
	} else if err != nil && ctx.Err() == nil {
		s.noteDamage(err)
	}
	return context.Cause(ctx)
}

func (s *scanner) add(named *archive.Camera, f *file) {
	name := named.Name
	isOfName := func(c *camera) bool { return c.name == name }
	if s.Camera != "" && !strings.EqualFold(name, s.Camera) {
		name = s.Camera
	} else if at := slices.IndexFunc(s.cameras, isOfName); at >= 0 && s.Camera == "" && named.First.IsZero() &&
		f.facts.Size != s.cameras[at].files[0].facts.Size {
		name += fmt.Sprintf(" %dx%d", f.facts.Size.X, f.facts.Size.Y)
	}
	if !slices.ContainsFunc(s.cameras, isOfName) {
		s.cameras = append(s.cameras, &camera{name: name, index: len(s.cameras)})
	}
	c := s.cameras[slices.IndexFunc(s.cameras, isOfName)]
	c.files = append(c.files, f)
}

// place dates the files whose paths do not: by --start, by their containers, or else by when they last changed.
func (s *scanner) place(c *camera) {
	for _, f := range c.files {
		f.Start = cmp.Or(f.Start, f.facts.Created)
	}
	guessed := slices.IndexFunc(c.files, func(f *file) bool { return f.Start.IsZero() })
	if guessed < 0 {
		slices.SortStableFunc(c.files, func(a, b *file) int { return a.Start.Compare(b.Start) })
	} else if s.Start.IsZero() {
		s.Log.Warn("some files have no time in their path or container, so theirs is when they last changed, and the "+
			"config's windows do not apply: give --start", "first", c.files[guessed].Path)
	}
	end := s.Start
	for _, f := range c.files {
		f.isGuessed = f.Start.IsZero() && s.Start.IsZero()
		if f.isGuessed { // a file was last changed when its recording ended
			f.Start = f.info.ModTime().Add(-f.Length).Truncate(time.Second)
		}
		if !s.Start.IsZero() || (f.isGuessed && f.Start.Before(end)) {
			f.Start = end
		}
		f.Start, end = f.Start.In(s.TimeZone), f.end()
	}
	slices.SortStableFunc(c.files, func(a, b *file) int { return a.Start.Compare(b.Start) })
}

func (c *camera) footage() (total time.Duration) {
	for _, f := range c.files {
		total += f.footage()
	}
	return total
}

// step returns the time between two of the camera's samples.
func (c *camera) step() time.Duration {
	slowest := slices.MaxFunc(c.files, func(a, b *file) int { return cmp.Compare(a.period, b.period) })
	return max(samplePeriod, slowest.period.Truncate(samplePeriod))
}

// stretch returns the time in which the camera has as many samples as video has in d.
func (c *camera) stretch(d time.Duration) time.Duration { return d * (c.step() / samplePeriod) }

// at returns the file that has a time, or else the last before it.
func (c *camera) at(t time.Time) *file {
	after, _ := slices.BinarySearchFunc(c.files, t.Add(1), func(f *file, t time.Time) int { return f.Start.Compare(t) })
	if at := max(0, after-1); at == 0 || t.Before(c.files[at].end()) || !t.Before(c.files[at-1].end()) {
		return c.files[at]
	}
	return c.files[after-2]
}

// between returns the footage between two times.
func (c *camera) between(from, to time.Time) (clips []archive.Clip) {
	for _, f := range c.files {
		if f.Start.Before(to) && f.end().After(from) {
			clip := f.Clip
			clip.From, clip.Until = max(0, from.Sub(f.Start)), to.Sub(f.Start)
			clips = append(clips, clip)
		}
	}
	return clips
}
