// Package archive finds the recordings in folders, and reads their times and numbers from their names.
package archive

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/maruel/natural"

	"github.com/oddcam/oddcam/stream/internal/store"
)

var (
	imageExtensions = []string{".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp", ".webp"}
	videoExtensions = []string{
		".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".flv", ".wmv",
		".asf", ".3gp", ".ogv", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg", ".y4m", ".dav",
	}
)

// A Clip is one recording: a video file, or a folder of frames or of [Stills].
type Clip struct {
	// Name is that of the file, without its extension, or of the folder. Where two would
	// share one, it has as much more of the path as tells them apart.
	Name string
	Path string
	// Length is needed only where [Clip.NeedsLength] says so.
	Length time.Duration
	// Start, if not zero, takes the place of the time in its path.
	Start time.Time
	// From and Until, if positive, leave only the part between those times from its start.
	From, Until time.Duration
}

// nameApart lengthens the names that clips at different paths share.
func nameApart(clips []Clip) {
	sharing, paths := map[string][]int{}, make([]string, len(clips))
	for i, c := range clips {
		sharing[c.Name] = append(sharing[c.Name], i)
		paths[i], _ = filepath.Abs(c.Path)
	}
	for name, group := range sharing {
		folders, distinct, common := map[string]bool{}, map[string]bool{}, filepath.Dir(paths[group[0]])
		for _, i := range group {
			folders[filepath.Dir(paths[i])], distinct[paths[i]] = true, true
			for common != "/" && !strings.HasPrefix(paths[i], common+"/") {
				common = filepath.Dir(common)
			}
		}
		for _, i := range group {
			path := filepath.Join(filepath.Dir(paths[i]), name)
			if len(folders) < len(distinct) {
				path = paths[i] // only their extensions differ
			}
			clips[i].Name, _ = filepath.Rel(common, path)
		}
	}
}

// IsVideoName reports whether a path has the extension of a video.
func IsVideoName(path string) bool { return hasExtension(path, videoExtensions) }

// IsImageName reports whether a path has the extension of an image.
func IsImageName(path string) bool { return hasExtension(path, imageExtensions) }

// ListImages returns the paths of the images in a folder, in natural order.
func ListImages(dir string) ([]string, error) {
	entries, err := list(dir)
	return onlyImages(entries), err
}

// list returns the paths in a folder in natural order, without hidden files and
// backups.
func list(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, store.ErrorAt(dir, err)
	}
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "~") && !strings.HasSuffix(name, "~") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return natural.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return paths, nil
}

// onlyImages leaves out what ZoneMinder keeps beside an event's frames.
func onlyImages(paths []string) []string {
	images := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !IsImageName(path) })
	if slices.ContainsFunc(images, isCapture) {
		return slices.DeleteFunc(images, func(path string) bool { return !isCapture(path) })
	}
	return images
}

func isCapture(path string) bool { return strings.HasSuffix(path, "-capture.jpg") }

func videoClip(path string) Clip {
	return Clip{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Path: path}
}

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// IsFolder reports whether a path leads to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
