// Package config reads the file that describes many cameras.
// configs/oddcam.yaml documents it.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
)

// maxSize bounds a config file.
const maxSize = 1 << 20

// A Config is everything that `oddcam run` is told.
type Config struct {
	Service
	Cameras map[string]Camera
}

// A Service holds the settings that a reload cannot change.
type Service struct {
	NATS       bus.Remote
	NATSListen string
	Listen     string
	State      string
}

// A Camera holds one camera's settings.
type Camera struct {
	Source   capture.Source
	Model    string
	FPS      float64
	Settings detect.Settings
}

// These types are the file's syntax. A pointer is nil for a key that is left out.
type (
	document struct {
		NATS     natsSection
		Listen   value[string]
		State    value[string]
		Defaults tuning
		Cameras  map[string]cameraSection
	}
	natsSection struct {
		URL, Listen, Credentials, Token, CA, Cert, Key value[string]
	}
	tuning struct {
		Sensitivity, FPS *value[float64]
		Warmup           *value[time.Duration]
		RefitPeriod      *value[time.Duration] `yaml:"refit_period"`
	}
	cameraSection struct {
		Source, Username, Password, Model value[string]
		Tuning                            tuning `yaml:",inline"`
		Ignore                            []value[detect.Polygon]
		Zones                             map[string]zoneSection
	}
	zoneSection struct {
		Polygon     value[detect.Polygon]
		Sensitivity *value[float64]
	}
)

// Load reads a config file. Its relative paths start from its own folder.
func Load(path string) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	c, err := parse(file, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func parse(r io.Reader, dir string) (*Config, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxSize {
		return nil, fmt.Errorf("larger than %d MiB", maxSize>>20)
	}
	var doc document
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&doc); err != nil && !errors.Is(err, io.EOF) {
		return nil, plainError(err)
	}
	if len(doc.Cameras) == 0 {
		return nil, errors.New("no cameras")
	}
	var tree yaml.Node
	if err := yaml.Unmarshal(text, &tree); err != nil {
		return nil, err
	}

	n := doc.NATS
	c := &Config{Cameras: map[string]Camera{}, Service: Service{
		NATS: bus.Remote{
			URL: n.URL.value, Token: n.Token.value, Credentials: within(dir, n.Credentials.value),
			CA: within(dir, n.CA.value), Cert: within(dir, n.Cert.value), Key: within(dir, n.Key.value),
		},
		NATSListen: cmp.Or(n.Listen.value, bus.DefaultAddress), Listen: doc.Listen.value, State: within(dir, doc.State.value),
	}}
	defaults := Camera{Settings: detect.DefaultSettings()}
	if err := doc.Defaults.apply(&defaults); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(doc.Cameras)) {
		line := lineOf(tree.Content[0], "cameras", id)
		if err := alert.CheckCamera(id); err != nil {
			return nil, atLine(line, err)
		}
		if c.Cameras[id], err = doc.Cameras[id].resolve(defaults, dir, line); err != nil {
			return nil, fmt.Errorf("camera %s: %w", id, err)
		}
	}
	return c, nil
}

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
				c.Settings.Zones = append(c.Settings.Zones, detect.Zone{Name: name, Polygon: p, Sensitivity: c.Settings.Sensitivity})
			}),
			set(&c, zone.Sensitivity, func(x float64) { c.Settings.Zones[len(c.Settings.Zones)-1].Sensitivity = x }),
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

func within(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path // Join would turn ./0 into a device
}
