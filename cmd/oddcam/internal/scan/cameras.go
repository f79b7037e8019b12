package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// Recorders' files overlap or fall short by some seconds. Those that are further apart than
// longestJoin do not follow on.
const longestJoin = time.Minute

// A camera is the files of one view, in the order of their times.
type camera struct {
	name  string
	files []*file
	// picture is a JPEG of its view, for the reader to draw on.
	picture []byte

	model *detect.Model
	// modelKey stands for the model and the settings in the cache.
	modelKey string
	parts    []*part
	// samples and events are of all its parts, once they have been compared.
	samples []sample
	events  []event
}

// findCameras opens each file, and then corrects what the paths have said by what the pictures show.
func (s *scanner) findCameras(
	ctx context.Context, named []*archive.Camera, step string, open func(context.Context, *capture.Decoder, *file) error,
) error {
	files, err := s.findFiles(named)
	if err != nil {
		return err
	}
	if s.Question == Changed {
		s.thin(files)
	}
	if err := each(ctx, s, step, slices.DeleteFunc(slices.Clone(files), (*file).hasStandIn), open); err != nil {
		return err
	}
	for _, f := range files {
		if f.hasStandIn() {
			f.size, f.view = f.standIn.size, f.standIn.view
		}
	}
	sound := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.size == image.Point{} })
	if len(sound) == 0 && len(files) > 0 {
		return errors.New(files[0].damage)
	} else if len(sound) == 0 {
		return errors.New("no recording can be read")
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

// groupCameras parts a camera's files by the size of their pictures. It joins folders of files
// with no time in their paths, if their first pictures are alike.
func groupCameras(files []*file) (cameras []*camera) {
	type key struct {
		camera *archive.Camera
		size   image.Point
	}
	byKey := map[key]*camera{}
	for _, f := range files {
		k := key{f.camera, f.size}
		isAlike := func(c *camera) bool {
			other := c.files[0]
			return !f.named && !other.named && f.size == other.size && areOneView(&f.view, &other.view)
		}
		if byKey[k] == nil {
			at := slices.IndexFunc(cameras, isAlike)
			if at < 0 {
				at, cameras = len(cameras), append(cameras, &camera{name: f.camera.Name})
			}
			byKey[k] = cameras[at]
		}
		byKey[k].files = append(byKey[k].files, f)
	}
	sharing := map[string]int{}
	for _, c := range cameras {
		c.sort()
		sharing[c.name]++
	}
	for _, c := range cameras {
		if sharing[c.name] > 1 {
			c.name += fmt.Sprintf(" %dx%d", c.files[0].size.X, c.files[0].size.Y)
		}
	}
	return cameras
}

// sort puts the files in the order of their times, if all have one.
func (c *camera) sort() {
	if !slices.ContainsFunc(c.files, func(f *file) bool { return !f.dated }) {
		slices.SortStableFunc(c.files, func(a, b *file) int { return a.start.Compare(b.start) })
	}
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

// spans returns the footage between two times.
func (c *camera) spans(from, to time.Time) (spans []span) {
	for _, f := range c.files {
		if f.start.Before(to) && (f.end().After(from) || f.length == 0) {
			spans = append(spans, span{f, max(0, from.Sub(f.start)), to.Sub(f.start)})
		}
	}
	return spans
}
