package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/store"
)

// A Tree is the clips at some paths, in natural order.
type Tree struct {
	Clips []Clip
	// Skipped says why each folder that could not be read was not.
	Skipped []error
	// PassedOver has the other files, and folders of pictures, that are taken for no footage.
	PassedOver []string
}

// Walk lists the clips at some paths. Each is a clip, or a folder that has clips at any depth.
func Walk(paths ...string) (t Tree, _ error) {
	for _, path := range paths {
		clips, err := t.clipsAt(path)
		if err != nil {
			return t, err
		}
		t.Clips = append(t.Clips, clips...)
	}
	nameApart(t.Clips)
	return t, nil
}

// A walk goes through one folder, and each that it has or links to, once.
type walk struct {
	*Tree
	visited map[string]bool
	found   []Clip
	// isRecorders says that a video lay in a folder within it.
	isRecorders bool
}

func (t *Tree) clipsAt(path string) ([]Clip, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, store.ErrorAt(path, err)
	} else if !info.IsDir() {
		return []Clip{videoClip(path)}, nil
	}
	entries, err := list(path)
	if err != nil {
		return nil, err
	}
	w := walk{Tree: t, visited: map[string]bool{}}
	w.enter(path)
	w.visit(entries, 0)
	// Recorders keep thumbnails beside their videos. Elsewhere, a stray picture beside the clips is not a
	// clip, nor is a preview among frames.
	isDatedVideo := func(c Clip) bool { return IsVideoName(c.Path) && !c.namedTime(time.UTC).IsZero() }
	if w.isRecorders || slices.ContainsFunc(w.found, isDatedVideo) {
		return w.recordings(), nil
	}
	if len(onlyImages(entries)) > len(w.found) {
		absolute, err := filepath.Abs(path)
		return []Clip{{Name: filepath.Base(absolute), Path: path}}, err
	}
	if len(w.found) == 0 {
		return nil, fmt.Errorf("%s: no videos or frames in this folder, or in any within it", path)
	}
	return w.found, nil
}

// recordings returns what was found, but for the pictures and the films that a recorder makes of its recordings.
func (w *walk) recordings() []Clip {
	hasFrigates := slices.ContainsFunc(w.found, func(c Clip) bool { return c.Recorder() == "Frigate" })
	hasVideo := map[string]bool{}
	for _, c := range w.found {
		hasVideo[filepath.Dir(c.Path)] = hasVideo[filepath.Dir(c.Path)] || IsVideoName(c.Path)
	}
	return slices.DeleteFunc(w.found, func(c Clip) bool {
		isPictures := IsFolder(c.Path) && (c.Recorder() == "" || hasVideo[c.Path])
		if isPictures || (hasFrigates && c.Recorder() == "" && frigatesOthers.MatchString(c.Path)) {
			w.PassedOver = append(w.PassedOver, c.Path)
			return true
		}
		return false
	})
}

var frigatesOthers = regexp.MustCompile(`(?:^|/)(?:clips|previews|exports)/`)

// enter reports whether a folder has yet to be visited, by any path.
func (w *walk) enter(folder string) bool {
	resolved, _ := filepath.EvalSymlinks(folder)
	resolved, _ = filepath.Abs(resolved)
	isNew := !w.visited[resolved]
	w.visited[resolved] = true
	return isNew
}

func (w *walk) visit(entries []string, depth int) {
	for _, entry := range entries {
		switch name := strings.ToLower(filepath.Base(entry)); {
		case IsFolder(entry):
			if !strings.HasSuffix(name, "_gt") && !strings.HasPrefix(name, "@") && !isScanOutput(entry) && w.enter(entry) {
				w.descend(entry, depth+1)
			}
		case IsImageName(entry), isScanOutput(filepath.Dir(entry)+"/clips") && scanResult.MatchString(name):
		case IsVideoName(entry):
			w.found, w.isRecorders = append(w.found, videoClip(entry)), w.isRecorders || depth > 0
		default:
			w.PassedOver = append(w.PassedOver, entry)
		}
	}
}

func (w *walk) descend(folder string, depth int) {
	entries, err := list(folder)
	if err != nil {
		w.Skipped = append(w.Skipped, err)
		return
	}
	if len(onlyImages(entries)) > min(depth-1, 1) {
		w.found = append(w.found, Clip{Name: filepath.Base(folder), Path: folder})
	}
	w.visit(entries, depth)
}

// ScanMark is a file in each folder that `oddcam scan` has written its clips to. They are no footage, and
// nor is the summary beside that folder.
const ScanMark = ".oddcam-scan"

var scanResult = regexp.MustCompile(`^(?:summary\.mp4|report\.html|events\.csv|.*\.zip)$`)

func isScanOutput(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, ScanMark))
	return err == nil
}
