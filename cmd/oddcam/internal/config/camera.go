package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

func (s cameraSection) resolve(c Camera, dir string, line int) (Camera, error) {
	if s.Source.value == "" {
		return c, atLine(line, errors.New("no source"))
	}
	if c.Source = capture.NewSource(s.Source.value); !c.Source.IsLive() {
		c.Source = capture.NewSource(within(dir, s.Source.value))
	}
	if s.Username.value != "" || s.Password.value != "" {
		if s.Username.value == "" || !c.Source.IsURL() {
			return c, atLine(max(s.Username.line, s.Password.line), errors.New("a login needs a username, and a URL for the source"))
		}
		c.Source = c.Source.WithLogin(s.Username.value, s.Password.value)
	}
	c.Model = within(dir, s.Model.value)
	if err := s.Tuning.apply(&c); err != nil {
		return c, err
	}
	for _, polygon := range s.Ignore {
		if err := set(&c, &polygon, func(p detect.Polygon) { c.Settings.Ignore = append(c.Settings.Ignore, p) }); err != nil {
			return c, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Zones)) {
		zone := s.Zones[name]
		zone.Polygon.line = cmp.Or(zone.Polygon.line, line)
		err := cmp.Or(
			set(&c, &zone.Polygon, func(p detect.Polygon) {
				c.Settings.Zones = append(c.Settings.Zones, detect.Zone{Name: name, Polygon: p})
			}),
			set(&c, zone.Sensitivity, func(x float64) { c.Settings.Zones[len(c.Settings.Zones)-1].Sensitivity = &x }),
		)
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

func (t tuning) apply(c *Camera) error {
	return cmp.Or(
		set(c, t.Sensitivity, func(x float64) { c.Settings.Sensitivity = x }),
		set(c, t.FPS, func(x float64) { c.FPS = x }),
		set(c, t.Warmup, func(d time.Duration) { c.Settings.Warmup = d }),
		set(c, t.RefitPeriod, func(d time.Duration) { c.Settings.RefitPeriod = d }),
	)
}

// set assigns a value, if it was given, and blames its line if that spoils the camera.
func set[T any](c *Camera, v *value[T], assign func(T)) error {
	if v == nil {
		return nil
	}
	assign(v.value)
	return atLine(v.line, cmp.Or(c.Settings.Validate(), capture.CheckFPS(c.FPS)))
}
