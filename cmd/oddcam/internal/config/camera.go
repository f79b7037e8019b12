package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/service"
)

// An Address is where a camera is, as it was written. Each part may have ${NAME}s.
type Address struct {
	Source   string `json:"source"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// source fills the address in from the environment. A path starts from dir.
func (a Address) source(dir string) (capture.Source, error) {
	location, err1 := expand(a.Source)
	username, err2 := expand(a.Username)
	password, err3 := expand(a.Password)
	source := capture.NewSource(location)
	switch err := cmp.Or(err1, err2, err3); {
	case err != nil:
		return source, err
	case !source.IsLive():
		source = capture.NewSource(within(dir, location))
	}
	if location != a.Source {
		source = source.ShownAs(a.Source)
	}
	if username == "" && password == "" {
		return source, nil
	} else if username == "" || !source.IsURL() {
		return source, errLogin
	}
	return source.WithLogin(username, password), nil
}

var errLogin = errors.New("a login needs a username, and a URL for the source")

func (s cameraSection) address() Address {
	return Address{string(s.Source.value), string(s.Username.value), string(s.Password.value)}
}

func (s cameraSection) source(dir string) (capture.Source, error) {
	for _, part := range []value[template]{s.Source, s.Username, s.Password} {
		if _, err := expand(string(part.value)); err != nil {
			return capture.Source{}, atLine(part.line, err)
		}
	}
	source, err := s.address().source(dir)
	return source, atLine(max(s.Username.line, s.Password.line), err)
}

// tune lays all but the section's address over a camera.
func (s cameraSection) tune(c service.Camera, dir string, line int) (service.Camera, error) {
	if s.Source.value == "" {
		return c, atLine(line, errors.New("no source"))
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

func (t tuning) apply(c *service.Camera) error {
	return cmp.Or(
		set(c, t.Sensitivity, func(x float64) { c.Settings.Sensitivity = x }),
		set(c, t.FPS, func(x float64) { c.FPS = x }),
		set(c, t.Warmup, func(d time.Duration) { c.Settings.Warmup = d }),
		set(c, t.RefitPeriod, func(d time.Duration) { c.Settings.RefitPeriod = d }),
		set(c, t.TimeZone, func(name string) { c.TimeZone = name }),
	)
}

// set assigns a value, if it was given, and blames its line if that spoils the camera.
func set[T any](c *service.Camera, v *value[T], assign func(T)) error {
	if v == nil {
		return nil
	}
	assign(v.value)
	return atLine(v.line, check(*c))
}

// check reports the first of a camera's settings that is out of range.
func check(c service.Camera) error {
	_, badZone := service.LoadTimeZone(c.TimeZone)
	return cmp.Or(c.Settings.Validate(), capture.CheckFPS(c.FPS), badZone)
}
