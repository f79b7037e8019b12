package detect

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

const (
	// WorkingPixels is about how many pixels the detector's frames should have, if
	// their source has as many.
	WorkingPixels = 86400
	// Interval is the stream time between the frames that it should be given.
	Interval = sense.Interval
)

// GridFor returns the grid for a source of some size. One that is a little under the
// working size is enlarged to it, which shows distant people to the 16×16 windows that
// measure movement. A smaller one has no distant people to show, and keeps its size.
func GridFor(size image.Point) core.Grid {
	const mostEnlarged, fewestPixels = 2.5, 64 * 64 // by area
	pixels := float64(size.X) * float64(size.Y)
	if mostEnlarged*pixels >= WorkingPixels {
		return core.FitGrid(size, WorkingPixels)
	}
	return core.FitGrid(size, max(int(pixels), fewestPixels))
}

// Settings are the choices that a detector leaves to its user.
type Settings struct {
	// Sensitivity runs from 0 to 1. At 0.5 the thresholds aim at two events a day, once
	// there are some hours of history. Each 0.25 more gives ten times as many.
	Sensitivity float64
	// Warmup is how much footage a detector with no model learns from before it
	// starts to watch. If almost nothing has moved by then, any visitor is unusual.
	Warmup time.Duration
	// RefitPeriod is the stream time between refits. The first few come sooner.
	RefitPeriod time.Duration
	// Ignore lists up to 64 parts of the picture where nothing counts.
	Ignore []Polygon
	// Zones name up to 64 parts of the picture.
	Zones []Zone
	// Armed makes any real movement an event, which is not learned as usual.
	Armed bool
	// NoLearning keeps all that is seen from becoming usual.
	NoLearning bool
	// Live lets a slow refit take effect late. Otherwise [Detector.Process]
	// waits for it, so that the same frames always give the same scores.
	Live   bool
	Recipe Recipe
}

// DefaultSettings returns the settings that suit any scene.
func DefaultSettings() Settings {
	return Settings{Sensitivity: 0.5, Warmup: 30 * time.Second, RefitPeriod: 10 * time.Minute}
}

// Validate reports the first setting that is out of range.
func (s Settings) Validate() error {
	switch {
	case max(len(s.Zones), len(s.Ignore)) > maxZones:
		return fmt.Errorf("more than %d zones, or parts to ignore", maxZones)
	case s.Warmup < time.Second:
		return fmt.Errorf("warmup %s is shorter than 1s", s.Warmup)
	case s.RefitPeriod < time.Second:
		return fmt.Errorf("refit period %s is shorter than 1s", s.RefitPeriod)
	}
	for _, p := range s.Ignore {
		if err := p.Validate(); err != nil {
			return fmt.Errorf("ignore: %w", err)
		}
	}
	for i, z := range s.Zones {
		if strings.TrimSpace(z.Name) == "" || utf8.RuneCountInString(z.Name) > maxZoneName {
			return fmt.Errorf("a zone needs a name of 1 to %d characters", maxZoneName)
		}
		if slices.ContainsFunc(s.Zones[:i], func(other Zone) bool { return other.Name == z.Name }) {
			return fmt.Errorf("two zones are named %q", z.Name)
		}
		if err := z.Polygon.Validate(); err != nil {
			return fmt.Errorf("zone %q: %w", z.Name, err)
		}
		if !(z.StaySeconds >= 0 && z.StaySeconds <= longestStay.Seconds()) {
			return fmt.Errorf("zone %q: its stay must be from 0 to 2 hours", z.Name)
		}
		if err := checkSensitivity(*cmp.Or(z.Sensitivity, new(0.5))); err != nil {
			return fmt.Errorf("zone %q: %w", z.Name, err)
		}
	}
	if err := checkSensitivity(s.Sensitivity); err != nil {
		return err
	}
	return s.Recipe.validate()
}

func checkSensitivity(s float64) error {
	if !(s >= 0 && s <= 1) {
		return fmt.Errorf("sensitivity %g is not between 0 and 1", s)
	}
	return nil
}

func (s Settings) clone() Settings {
	s.Ignore, s.Zones = slices.Clone(s.Ignore), slices.Clone(s.Zones)
	return s
}
