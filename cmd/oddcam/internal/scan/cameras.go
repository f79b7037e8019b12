package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

// Recorders' files overlap or fall short by some seconds. Those that are further apart than
// longestJoin do not follow on.
const longestJoin = time.Minute

// A camera is the files of one view, in the order of their times.
type camera struct {
	name  string
	files []*file
	// kind is its name without numbers that may only count files.
	kind string

	model *detect.Model
	// modelKey stands for the model and the settings in the cache.
	modelKey string
	parts    []*part
	// samples and events are of all its parts, once they have been compared.
	samples []sample
	events  []event
}

var (
	// timeInName matches where a name's date, time or serial number begins.
	timeInName = regexp.MustCompile(`(?:^|[^\pL\d])(?:\d{4}|\d\d[-_.:h]\d\d)|\d{6}`)
	// wordAfterTime matches a camera's name that comes last.
	wordAfterTime = regexp.MustCompile(`\d[-_ ]+(\pL{3}[\pL\d]*|ch\d+)`)
	// timeFolder matches a folder that is named for a year, month, day or hour. Three digits are a channel.
	timeFolder = regexp.MustCompile(`^(?:\d\d[-_. T]?)+$`)
	numbered   = regexp.MustCompile(`(?i)cam|\bch|_ch|^\d+$`)
	letter     = regexp.MustCompile(`\pL`)
)

// namesOf returns the parts of a file's path that may name its camera, from the root down.
func namesOf(f *file) []string {
	absolute, _ := filepath.Abs(filepath.Dir(f.Path))
	names := slices.DeleteFunc(strings.Split(absolute, "/"), func(name string) bool {
		return name == "" || timeFolder.MatchString(name)
	})
	at := timeInName.FindStringIndex(f.Name)
	if f.stillPeriod > 0 && at == nil && !timeFolder.MatchString(f.Name) {
		return append(names, f.Name)
	}
	if !f.named || at == nil {
		return names
	}
	if before := strings.Trim(f.Name[:at[0]], "-_. "); letter.MatchString(before) {
		return append(names, before)
	}
	if after := wordAfterTime.FindStringSubmatch(f.Name); after != nil {
		return append(names, after[1])
	}
	return names
}

func (s *scanner) findCameras(ctx context.Context, paths []string) error {
	files, err := s.findFiles(paths)
	if err != nil {
		return err
	}
	if err := each(ctx, s, "opening", files, s.probe); err != nil {
		return err
	}
	sound := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.damage != "" })
	if len(sound) == 0 && len(files) > 0 {
		return errors.New(files[0].damage)
	} else if len(sound) == 0 {
		return fmt.Errorf("%s: no recording can be read", paths[0])
	}
	for _, f := range files {
		if f.damage != "" {
			s.noteDamage(f.damage)
		}
	}
	if undated := slices.IndexFunc(sound, func(f *file) bool { return !f.dated }); undated >= 0 && s.Start.IsZero() {
		s.Log.Warn("some files have no time in their path or container, so theirs is when they last changed: give --start",
			"first", sound[undated].Path)
	}

	s.cameras = groupCameras(sound)
	if s.Camera != "" {
		s.chooseCamera(sound)
	}
	if s.Model != nil && len(s.cameras) > 1 {
		return fmt.Errorf("a model is of one camera, and the footage is of %d, such as %s: choose one with --camera",
			len(s.cameras), s.cameras[0].name)
	}
	return nil
}

func (s *scanner) chooseCamera(files []*file) {
	chosen := slices.IndexFunc(s.cameras, func(c *camera) bool { return strings.EqualFold(c.name, s.Camera) })
	if chosen >= 0 {
		s.cameras = s.cameras[chosen : chosen+1]
		return
	}
	if len(s.cameras) > 1 {
		s.Log.Warn("the footage seems to be of several cameras, but is taken for one", "camera", s.Camera, "found",
			len(s.cameras), "first", s.cameras[0].name)
	}
	s.cameras = []*camera{{name: s.Camera, files: files}}
	s.cameras[0].sort()
}

// groupCameras tells cameras apart by their paths and the size of their pictures. Files with
// one name in different folders are of one camera, unless their times are mixed or their views differ.
func groupCameras(files []*file) (cameras []*camera) {
	var groups []*camera
	byPath := map[string]*camera{}
	for _, f := range files {
		names := append([]string{"camera"}, namesOf(f)...)
		key := fmt.Sprint(names, f.size)
		if byPath[key] == nil {
			byPath[key] = &camera{name: names[len(names)-1], kind: kindOf(f, names)}
			groups = append(groups, byPath[key])
		}
		byPath[key].files = append(byPath[key].files, f)
	}
	for _, group := range groups {
		group.sort()
		same := slices.IndexFunc(cameras, func(c *camera) bool { return c.kind == group.kind && c.mayBe(group) })
		if same < 0 {
			cameras = append(cameras, group)
			continue
		}
		cameras[same].files = append(cameras[same].files, group.files...)
		cameras[same].sort()
	}
	nameApart(cameras)
	return cameras
}

func kindOf(f *file, names []string) string {
	name := names[len(names)-1]
	if !f.dated {
		name = ""
	} else if !numbered.MatchString(name) {
		name = strings.TrimRight(name, "0123456789")
	}
	return fmt.Sprint(strings.ToLower(name), f.size)
}

// nameApart gives cameras that share a name the last part of their paths in which they
// differ, or else their size.
func nameApart(cameras []*camera) {
	sharing := map[string][]*camera{}
	for _, c := range cameras {
		sharing[c.name] = append(sharing[c.name], c)
	}
	for _, group := range sharing {
		for i := 0; i < len(group) && len(group) > 1; i++ {
			c, other := group[i], namesOf(group[(i+1)%len(group)].files[0])
			own := slices.DeleteFunc(namesOf(c.files[0]), func(name string) bool { return slices.Contains(other, name) })
			if len(own) > 0 {
				c.name = own[len(own)-1]
			} else {
				c.name += fmt.Sprintf(" %dx%d", c.files[0].size.X, c.files[0].size.Y)
			}
		}
	}
}

// sort puts the files in the order of their times, if all have one.
func (c *camera) sort() {
	if !slices.ContainsFunc(c.files, func(f *file) bool { return !f.dated }) {
		slices.SortStableFunc(c.files, func(a, b *file) int { return a.start.Compare(b.start) })
	}
}

// mayBe reports whether two groups of files may be of one camera. With times, one must start
// after the other's last file is half over. With none, their first pictures must be alike.
func (c *camera) mayBe(other *camera) bool {
	if !c.files[0].dated {
		return areOneView(&c.files[0].view, &other.files[0].view)
	}
	startsWithin := func(a, b *camera) bool {
		last := b.files[len(b.files)-1]
		return !a.files[0].start.After(last.start.Add(last.length / 2))
	}
	return !startsWithin(c, other) || !startsWithin(other, c)
}

func (c *camera) length() (total time.Duration) {
	for _, f := range c.files {
		total += f.length
	}
	return total
}

// place settles the files' times, once their lengths are known. A start, if not zero, is the first one's.
func (c *camera) place(start time.Time) {
	c.files[0].start = cmp.Or(start, c.files[0].start)
	for i, f := range c.files[1:] {
		before := c.files[i]
		if !start.IsZero() || (!f.dated && f.start.Before(before.end())) {
			f.start = before.end()
		}
		f.follows = (f.dated || !start.IsZero()) && f.start.Sub(before.end()).Abs() <= longestJoin
	}
}
