package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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
	tree, err := capture.Walk(ctx, zone, paths...)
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
	for _, c := range f.cameras {
		f.introduce(c)
	}
	for i, path := range tree.PassedOver {
		if i < namedPassedOver {
			logger.Info("passed over", "path", path)
		} else {
			logger.Debug("passed over", "path", path)
		}
	}
	if more := len(tree.PassedOver) - namedPassedOver; more > 0 {
		logger.Info("more is passed over: --log-level debug names it", "paths", more)
	}
	var decoder capture.Decoder
	defer decoder.Close()
	for _, c := range f.dated() {
		f.checkTimes(ctx, &decoder, c)
	}
	return f, nil
}

// namedPassedOver keeps a recorder's thumbnails from filling the log.
const namedPassedOver = 50

func (f footage) introduce(c *archive.Camera) {
	if c.First.IsZero() {
		logger.Info("footage", "camera", c.Name, "files", len(c.Clips), "times", "none in their paths")
		return
	}
	last := c.Last
	if stills := c.Clips[len(c.Clips)-1].Stills(f.zone); len(stills.Times) > 0 {
		last = last.Add(stills.Times[len(stills.Times)-1])
	}
	logger.Info("footage", "camera", c.Name, "files", len(c.Clips), "first", c.First.Format(time.DateTime),
		"last", last.Format(time.DateTime), "time_zone", f.zoneName(c.First),
		"layout", cmp.Or(c.Clips[0].Recorder(), "times in names"))
}

// checkTimes says where the paths of a camera's first, middle and last file disagree with what else is known of them.
func (f footage) checkTimes(ctx context.Context, decoder *capture.Decoder, c *archive.Camera) {
	const slack = 5 * time.Minute
	show := func(t time.Time) string { return t.In(f.zone).Format(time.DateTime) }
	for _, i := range slices.Compact([]int{0, len(c.Clips) / 2, len(c.Clips) - 1}) {
		clip := c.Clips[i]
		info, missing := os.Stat(clip.Path)
		if missing != nil || info.IsDir() || clip.Start.IsZero() {
			continue
		}
		facts, _ := decoder.Measure(ctx, clip, capture.Options{}) // reading it will say what is wrong
		clip.Length = facts.Length
		named := []any{"file", clip.Path, "path_says", show(clip.Start)}
		switch late := info.ModTime().Sub(clip.Start); {
		case !facts.Created.IsZero() && (facts.Created.Sub(clip.Start)-clip.Length/2).Abs() > clip.Length/2+slack:
			logger.Warn("a file's container has another time than its path, which is used: check --time-zone",
				append(named, "container_says", show(facts.Created))...)
		case clip.WasSavedAfter(clip.Start):
			continue
		case late > clip.Length+24*time.Hour:
			logger.Info("a file last changed long after the time in its path, as a copy has",
				append(named, "changed", show(info.ModTime()))...)
		default:
			logger.Warn("a file last changed at another time than its path says that it ended: check --time-zone",
				append(named, "changed", show(info.ModTime()))...)
		}
		return
	}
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
