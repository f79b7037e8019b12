package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/service"
)

// pageFolder is the name of the state folder of a start with no source. No camera's ID has its dot.
const pageFolder = "oddcam.page"

// defaultState returns the state folder with a name, for a command that was given none.
func defaultState(name string) (string, error) {
	root := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(root) { // the XDG specification has a relative path ignored
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("there is nowhere to keep what is learned, since %w: give --state", err)
		}
		root = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(root, "oddcam", name), nil
}

// stateName tells apart the folders of things that may have the same name.
func stateName(name, identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%s.%x", name, sum[:4])
}

// configState returns the default state folder of a config file.
func configState(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return defaultState(stateName(name, absolute))
}

// keepState gives a config file its default state folder, if it has none and its cameras are not all recordings.
func keepState(c *config.Config, path string) (err error) {
	isLive := func(c service.Camera) bool { return c.Source.IsLive() }
	hasLive := slices.ContainsFunc(slices.Collect(maps.Values(c.Cameras)), isLive)
	if c.State != "" || c.Worker != nil || (!hasLive && len(c.Cameras) > 0) {
		return nil
	}
	if c.State, err = configState(path); err != nil {
		return err
	}
	var former []string
	for _, id := range slices.Sorted(maps.Keys(c.Cameras)) {
		for _, home := range formerHomes(c.State, id, c.Cameras[id]) {
			former = append(former, home.folder)
		}
	}
	if len(c.Cameras) == 0 {
		former = append(former, filepath.Join(filepath.Dir(c.State), pageFolder))
	}
	return adopt(c.State, former)
}

// pageState returns the default state folder of a start with no source. The first time, that is the one of the
// latest command line with a source, if there was any.
func pageState() (string, error) {
	state, err := defaultState(pageFolder)
	if err != nil {
		return "", err
	}
	used := map[string]time.Time{}
	siblings, _ := os.ReadDir(filepath.Dir(state)) // there may be none
	for _, sibling := range siblings {
		name, _, isOfOther := strings.Cut(sibling.Name(), ".")
		if info, err := sibling.Info(); err == nil && (!isOfOther || name == defaultCamera) {
			used[filepath.Join(filepath.Dir(state), sibling.Name())] = info.ModTime()
		}
	}
	return state, adopt(state, slices.SortedFunc(maps.Keys(used),
		func(a, b string) int { return used[b].Compare(used[a]) }))
}

// adopt makes a state folder that is not there yet a link to the first of some others that is, and that no config
// file has. So the events, the ntfy topic and all the rest come along.
func adopt(state string, former []string) error {
	if _, err := os.Lstat(state); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	taken := map[string]bool{}
	siblings, _ := os.ReadDir(filepath.Dir(state))
	for _, sibling := range siblings {
		target, _ := os.Readlink(filepath.Join(filepath.Dir(state), sibling.Name()))
		taken[target] = taken[target] || sibling.Name() != pageFolder
	}
	for _, folder := range former {
		target, _ := os.Readlink(folder)
		target = cmp.Or(target, filepath.Base(folder))
		if _, err := os.Stat(filepath.Join(folder, "lock")); err == nil && !taken[target] {
			logger.Info("going on from an earlier state folder", "folder", folder)
			return os.Symlink(target, state)
		}
	}
	return nil
}

// A home is a default state folder that has a camera's files, under an ID.
type home struct {
	folder, id string
	files      []string
}

// formerHomes returns where a camera was watched without a config file, beside some state folder.
func formerHomes(state, id string, c service.Camera) (homes []home) {
	for _, h := range []home{
		{folder: id, id: id}, {folder: stateName(defaultCamera, c.Source.Identity()), id: defaultCamera},
		{folder: pageFolder, id: id},
	} {
		h.folder = filepath.Join(filepath.Dir(state), h.folder)
		h.files = filesOf(h.folder, h.id)
		if _, err := os.Stat(h.folder); err == nil && (len(h.files) > 0 || filepath.Base(h.folder) != pageFolder) {
			homes = append(homes, h)
		}
	}
	return homes
}

func filesOf(state, id string) (files []string) {
	for _, kind := range []string{"models", "controls", "certificates"} {
		found, _ := fs.Glob(os.DirFS(state), kind+"/"+id+".*") // an ID has no special character
		files = append(files, found...)
	}
	return files
}

// inherit gives a camera that is new to a default state folder what it has learned and been told elsewhere.
func inherit(state, id string, c service.Camera) {
	homes := formerHomes(state, id, c)
	if len(homes) == 0 || len(filesOf(state, id)) > 0 {
		return
	}
	for _, name := range homes[0].files {
		to := filepath.Join(state, strings.Replace(name, "/"+homes[0].id+".", "/"+id+".", 1))
		// These are only ever replaced whole, so a link is as good as a copy.
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o700),
			os.Link(filepath.Join(homes[0].folder, name), to)); err != nil {
			logger.Warn("a file of the camera's earlier state folder is left behind", "camera", id, "error", err)
		}
	}
}
