package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// footage is the recordings that a command was given.
type footage struct {
	clips   []archive.Clip
	cameras []*archive.Camera
	zone    *time.Location
}

// findFootage reads folders for scan, train and replay alike. Camera, if not empty, chooses one of the
// footage's, or else stands for all of it.
func findFootage(ctx context.Context, paths []string, zone *time.Location, camera string) (footage, error) {
	zone = cmp.Or(zone, time.Local)
	tree, err := capture.Walk(ctx, paths...)
	if err != nil {
		return footage{}, err
	}
	for _, cause := range tree.Skipped {
		logger.Warn("a folder cannot be read, and is left out", "error", cause)
	}
	f := footage{tree.Clips, archive.Cameras(tree.Clips, zone), zone}
	isChosen := func(c *archive.Camera) bool { return strings.EqualFold(c.Name, camera) }
	if at := slices.IndexFunc(f.cameras, isChosen); at >= 0 {
		f.clips, f.cameras = f.cameras[at].Clips, f.cameras[at:at+1]
	}
	for _, c := range f.dated() {
		if len(c.Clips) > 1 || len(f.cameras) > 1 || c.Clips[0].Recorder() != "" {
			logger.Info("footage", "camera", c.Name, "files", len(c.Clips), "first", c.First.Format(time.DateTime),
				"last", c.Last.Format(time.DateTime), "time_zone", f.zoneName(c.First),
				"layout", cmp.Or(c.Clips[0].Recorder(), "times in names"))
		}
	}
	return f, nil
}

func (f footage) zoneName(at time.Time) string {
	if f.zone == time.Local {
		return cmp.Or(alert.LocalZone(), at.Format("MST"))
	}
	return f.zone.String()
}

// dated returns the cameras whose clips have times. Only those are told apart with any confidence.
func (f footage) dated() []*archive.Camera {
	return slices.DeleteFunc(slices.Clone(f.cameras), func(c *archive.Camera) bool { return c.First.IsZero() })
}

// checkDoubts refuses a layout that may hide several cameras.
func (f footage) checkDoubts() error {
	for _, c := range f.cameras {
		if c.Doubt != "" {
			return errors.New(c.Doubt + ": give one camera's files, or take them all for one with --camera")
		}
	}
	return nil
}

// ofOneCamera returns the clips in order of time, if all have one. Unless the user has named the camera,
// it refuses those of several.
func (f footage) ofOneCamera(isNamed bool) ([]archive.Clip, error) {
	var names []string
	for _, c := range f.dated() {
		names = append(names, c.Name)
	}
	switch err := f.checkDoubts(); {
	case len(names) > 1 && isNamed:
		logger.Warn("the footage seems to be of several cameras, but is taken for one", "found", strings.Join(names, ", "))
	case len(names) > 1:
		return nil, fmt.Errorf("the footage is of %d cameras: choose one with --camera: %s", len(names),
			strings.Join(names, ", "))
	case err != nil && !isNamed:
		return nil, err
	case len(f.cameras) == 1:
		return f.cameras[0].Clips, nil
	}
	return f.clips, nil
}

// isRecorders reports whether the footage is in a known recorder's layout, and so is one recording.
func (f footage) isRecorders() bool { return len(f.clips) > 1 && f.clips[0].Recorder() != "" }
