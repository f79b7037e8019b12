package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/service"
)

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

// stateName tells apart the folders of things that may have the same name. No camera's ID has its dot.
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

// keepState gives a config file's cameras their default state folder, if they have none and
// any is live.
func keepState(c *config.Config, path string) (err error) {
	isLive := func(c service.Camera) bool { return c.Source.IsLive() }
	if c.State == "" && slices.ContainsFunc(slices.Collect(maps.Values(c.Cameras)), isLive) {
		c.State, err = configState(path)
	}
	return err
}
