package service

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A Camera holds one camera's settings.
type Camera struct {
	Source capture.Source
	// EvidenceSource, if it is a URL, is a larger stream of the same view, for snapshots and clips.
	EvidenceSource capture.Source
	// Loop plays recordings again and again.
	Loop bool
	// Model is the path of one to start from, if any. The camera goes on from what it has
	// learned since, until the file's content changes.
	Model string
	// FPS, if not 0, takes the place of the source's own timing.
	FPS      float64
	Settings detect.Settings
	// Plan changes the settings by the clock.
	Plan schedule.Plan
	// TimeZone is where the camera is, as [LoadTimeZone] takes it.
	TimeZone string
}

// LoadTimeZone returns the time zone with a name such as Europe/Berlin, or the
// local one for no name.
func LoadTimeZone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not the name of a time zone, such as Europe/Berlin or UTC; capitals matter", name)
	}
	return zone, nil
}

// setup loads the camera's model, and makes sure of its clips if it has any.
func (c Camera) setup() (setup camera.Setup, err error) {
	setup = camera.Setup{Source: c.Source, EvidenceSource: c.EvidenceSource, Loop: c.Loop, Plan: c.Plan}
	setup.Settings, setup.FPS = c.Settings, c.FPS
	setup.TimeZone, err = LoadTimeZone(c.TimeZone)
	if err == nil {
		err = c.Plan.Validate()
	}
	if err == nil && !c.Source.IsLive() {
		_, err = c.Source.Clips()
	}
	if err == nil && c.Model != "" {
		setup.Starter, err = loadStarter(c.Model)
	}
	return setup, err
}

func loadStarter(path string) (camera.Starter, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return camera.Starter{Missing: store.ErrorAt(path, err)}, nil
	} else if err != nil {
		return camera.Starter{}, store.ErrorAt(path, err)
	}
	defer file.Close()
	starter, err := camera.ReadStarter(file)
	return starter, store.ErrorAt(path, err)
}

// checkedSetup also makes sure that a camera with some files, which may be nil, has a model if it needs one.
func (c Camera) checkedSetup(ctx context.Context, id string, files store.Store) (camera.Setup, error) {
	setup, err := c.setup()
	if err != nil {
		return setup, err
	}
	return setup, setup.Starter.Check(ctx, id, files)
}

// Check reports a clip or a model that a camera needs, and that is missing or damaged.
func (s Settings) Check(ctx context.Context, id string, c Camera) error {
	var files store.Store
	if s.State != "" {
		files = store.Folder(s.State)
	}
	_, err := c.checkedSetup(ctx, id, files)
	return err
}

// Probe makes one attempt to read a picture from a camera's source, and to start a detector
// on it. It returns its size. A certificate is remembered and checked as by a service.
func (s Settings) Probe(ctx context.Context, id string, c Camera) (image.Point, error) {
	dir := s.State
	if dir == "" {
		temporary, err := store.NewScratch()
		if err != nil {
			return image.Point{}, err
		}
		defer temporary.Remove()
		dir = temporary.Path
	}
	setup, err := c.checkedSetup(ctx, id, store.Folder(dir))
	if err != nil {
		return image.Point{}, err
	}
	return camera.Probe(ctx, id, setup, store.Folder(dir))
}

// filteredZones returns those that a camera's notifiers name.
func (c *crew) filteredZones(camera string) (zones []string) {
	for _, n := range c.settings {
		if len(n.Cameras) == 0 || slices.Contains(n.Cameras, camera) {
			zones = append(zones, n.Zones...)
		}
	}
	return zones
}

// CheckZones reports a notifier's zone that none of some cameras has, in its settings or as drawn on
// the page. Such a notifier sends every event, unfiltered.
func (s Settings) CheckZones(ctx context.Context, cameras map[string]Camera) error {
	for _, n := range s.Notifiers {
		var known []string
		for id, c := range cameras {
			if len(n.Zones) > 0 && (len(n.Cameras) == 0 || slices.Contains(n.Cameras, id)) {
				known = append(known, controls.ZoneNames(ctx, id, store.Folder(s.State), c.Settings)...)
			}
		}
		for _, zone := range n.Zones {
			if !slices.Contains(known, zone) {
				return fmt.Errorf("notifier %s: none of its cameras has a zone %q", n, zone)
			}
		}
	}
	return nil
}
