package scan

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/maruel/natural"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// A file is one clip, with what its first frame and its path say of it.
type file struct {
	archive.Clip
	info fs.FileInfo
	size image.Point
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
	// damage is why it has no first frame.
	damage string
}

func (f *file) end() time.Time { return f.start.Add(f.length) }

// findFiles lists the clips at some paths, at any depth, each once.
func (s *scanner) findFiles(paths []string) (files []*file, _ error) {
	summary, _ := os.Stat(filepath.Join(s.Out, SummaryName))
	seen := map[string]bool{}
	for _, path := range paths {
		clips, err := clipsUnder(path)
		if err != nil {
			return nil, err
		}
		for _, clip := range clips {
			info, err := os.Stat(clip.Path)
			absolute, _ := filepath.Abs(clip.Path)
			switch {
			case err != nil:
				s.noteDamage(err.Error())
			case os.SameFile(info, summary) && clip.Path == path:
				return nil, fmt.Errorf("%s: is an input, and would be overwritten", path)
			case !os.SameFile(info, summary) && !seen[absolute]:
				seen[absolute] = true
				files = append(files, &file{Clip: clip, info: info})
			}
		}
	}
	return files, nil
}

// clipsUnder returns the videos under a path. Folders of frames count only where there are none,
// since recorders keep thumbnails beside their videos.
func clipsUnder(root string) ([]archive.Clip, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return capture.FindClips(root)
	}
	var videos, folders []archive.Clip
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		whole := filepath.Join(root, path)
		switch name := filepath.Base(whole); {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case path != "." && (strings.IndexAny(name, ".~@") == 0 || strings.HasSuffix(strings.ToLower(name), "_gt")):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			if frames, _ := archive.ListImages(whole); len(frames) > 1 {
				folders = append(folders, archive.Clip{Name: name, Path: whole})
			}
		case archive.IsVideoName(name):
			videos = append(videos, archive.Clip{Name: strings.TrimSuffix(name, filepath.Ext(name)), Path: whole})
		}
		return nil
	})
	if len(videos) == 0 {
		videos = folders
	}
	if err == nil && len(videos) == 0 {
		err = fmt.Errorf("%s: no videos or frames in this folder, or in any within it", root)
	}
	slices.SortStableFunc(videos, func(a, b archive.Clip) int {
		return natural.Compare(strings.ToLower(a.Path), strings.ToLower(b.Path))
	})
	return videos, err
}

// probe reads a file's first frames.
func (s *scanner) probe(ctx context.Context, decoder *capture.Decoder, f *file) error {
	var created time.Time
	var stills archive.Stills
	if s.FPS == 0 {
		stills = f.Stills(s.TimeZone)
	}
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
	f.noteStills(stills)
	if f.view.Pix != nil {
		f.damage = "" // reading it will show what is wrong further on
	} else if f.damage == "" {
		f.damage = f.Path + ": it starts with no picture"
	}

	f.start = f.StartTime(s.TimeZone)
	f.named = !f.start.IsZero()
	f.dated = f.named || !created.IsZero()
	if !f.named {
		// A file was last changed when its recording ended.
		f.start = cmp.Or(created, f.info.ModTime().Add(-f.length).Truncate(time.Second)).In(s.TimeZone)
	}
	return context.Cause(ctx)
}
