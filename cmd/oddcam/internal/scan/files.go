package scan

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// A file is one clip, with what its first frame and its path say of it.
type file struct {
	archive.Clip
	// camera is the one that its path names.
	camera *archive.Camera
	info   fs.FileInfo
	size   image.Point
	// length is what the file claims, or zero, until it has been read.
	length time.Duration
	start  time.Time
	// stillPeriod is about the time between its stills, if it is a folder of them.
	stillPeriod time.Duration
	// named says that start is from its path, and dated that it is from that or from its container.
	named, dated bool
	// follows says that it goes on from the camera's file before.
	follows bool
	// view is its first picture.
	view thumbnail
	// indexed counts its pictures in the index.
	indexed int
	// standIn, if not nil, is indexed in its place.
	standIn *file
	// damage is why it has no first frame.
	damage string
}

func (f *file) end() time.Time { return f.start.Add(f.length) }

func (f *file) grid() core.Grid { return detect.GridFor(f.size) }

// findFiles lists some cameras' clips, each once. An earlier scan's results are none.
func (s *scanner) findFiles(named []*archive.Camera) (files []*file, _ error) {
	out, _ := filepath.Abs(s.Out)
	_, unmarked := os.Stat(filepath.Join(out, clipsName, archive.ScanMark))
	_, unreported := os.Stat(filepath.Join(out, ReportName))
	seen := map[string]bool{}
	for _, c := range named {
		for _, clip := range c.Clips {
			info, err := os.Stat(clip.Path)
			absolute, _ := filepath.Abs(clip.Path)
			isResult := absolute == filepath.Join(out, SummaryName) || filepath.Dir(absolute) == filepath.Join(out, clipsName)
			switch {
			case err != nil:
				s.noteDamage(err.Error())
			case isResult && ((unmarked != nil && unreported != nil) || (len(named) == 1 && len(c.Clips) == 1)):
				return nil, fmt.Errorf("%s: is an input, and would be overwritten: choose another --out", clip.Path)
			case !isResult && !seen[absolute]:
				seen[absolute] = true
				files = append(files, &file{Clip: clip, info: info, camera: c})
			}
		}
	}
	return files, nil
}

// probe reads a file's first frames.
func (s *scanner) probe(ctx context.Context, decoder *capture.Decoder, f *file) error {
	var created time.Time
	stills := s.stillsOf(f)
	options := capture.Options{FPS: s.FPS, TimeZone: s.TimeZone, Until: max(time.Second/2, 5*stills.Period())}
	for frame, err := range decoder.Frames(ctx, capture.SourceOf(f.Clip), options) {
		if err != nil {
			f.damage = err.Error()
			break
		}
		if frame.First {
			created = frame.Created
		}
		if f.view.Pix == nil && len(frame.Pix) > 0 {
			f.size, f.view = frame.Size, thumbnailOf(frame)
		}
		f.length = time.Duration(frame.Total) * frame.Period
	}
	if f.view.Pix != nil {
		f.damage = "" // reading it will show what is wrong further on
	} else if f.damage == "" {
		f.damage = f.Path + ": it starts with no picture"
	}
	s.date(f, created)
	return context.Cause(ctx)
}

func (s *scanner) stillsOf(f *file) archive.Stills {
	if s.FPS > 0 {
		return archive.Stills{}
	}
	return f.Stills(s.TimeZone)
}

// date gives a file its time, once it has its length.
func (s *scanner) date(f *file, created time.Time) {
	f.noteStills(s.stillsOf(f))
	f.start = f.StartTime(s.TimeZone)
	f.named = !f.start.IsZero()
	f.dated = f.named || !created.IsZero()
	if !f.named {
		// A file was last changed when its recording ended.
		f.start = cmp.Or(created, f.info.ModTime().Add(-f.length).Truncate(time.Second)).In(s.TimeZone)
	}
}
