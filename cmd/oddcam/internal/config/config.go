// Package config reads the file that describes many cameras.
// configs/oddcam.yaml documents it.
package config

import (
	"bytes"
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
	"github.com/oddcam/oddcam/stream/service"
)

// maxSize bounds a config file.
const maxSize = 1 << 20

// A Config is everything that `oddcam run` is told.
type Config struct {
	service.Settings
	Cameras map[string]service.Camera
}

// These types are the file's syntax. A pointer is nil for a key that is left out.
type (
	document struct {
		NATS         natsSection
		Fleet        fleetSection
		Evidence     evidenceSection
		Listen       *value[string]
		Token, State value[string]
		AllowHosts   []value[string] `yaml:"allow_hosts"`
		Defaults     tuning
		Cameras      map[string]cameraSection

		// dir is the file's folder, and tree has its lines.
		dir  string
		tree yaml.Node
	}
	natsSection struct {
		URL, Listen, Credentials, Token, CA, Cert, Key value[string]
		Hub                                            value[string]
		HubDomain                                      value[string] `yaml:"hub_domain"`
	}
	fleetSection struct {
		Join     value[bool]
		Worker   value[string]
		Capacity value[int64]
	}
	evidenceSection struct {
		MaxAge *value[time.Duration] `yaml:"max_age"`
		MaxMiB *value[int64]         `yaml:"max_mib"`
	}
	tuning struct {
		Sensitivity, FPS *value[float64]
		Warmup           *value[time.Duration]
		RefitPeriod      *value[time.Duration] `yaml:"refit_period"`
		TimeZone         *value[string]        `yaml:"time_zone"`
	}
	cameraSection struct {
		Source, Username, Password value[template]
		Model                      value[string]
		Tuning                     tuning `yaml:",inline"`
		Ignore                     []value[detect.Polygon]
		Zones                      map[string]zoneSection
	}
	zoneSection struct {
		Polygon     value[detect.Polygon]
		Sensitivity *value[float64]
	}
)

// Load reads a config file. Its relative paths start from its own folder.
func Load(path string) (*Config, error) { return load(path, parse) }

func load[T any](path string, parse func(r io.Reader, dir string) (*T, error)) (*T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	parsed, err := parse(file, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

func parse(r io.Reader, dir string) (*Config, error) {
	doc, err := read(r, dir)
	if err != nil {
		return nil, err
	}
	c := &Config{Cameras: map[string]service.Camera{}}
	if c.Settings, err = doc.settings(); err != nil {
		return nil, err
	}
	if c.Worker != nil && len(doc.Cameras) > 0 {
		return nil, atLine(doc.Fleet.Join.line, errors.New("a worker gets its cameras from the fleet: move these there with `oddcam cameras add --config`"))
	} else if c.Worker != nil {
		return c, nil
	}
	return c, doc.eachCamera(func(id string, section cameraSection, camera service.Camera) (err error) {
		camera.Source, err = section.source(dir)
		c.Cameras[id] = camera
		return err
	})
}

func read(r io.Reader, dir string) (*document, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxSize {
		return nil, fmt.Errorf("larger than %d MiB", maxSize>>20)
	}
	doc := &document{dir: dir}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(doc); err != nil && !errors.Is(err, io.EOF) {
		return nil, plainError(err)
	}
	return doc, yaml.Unmarshal(text, &doc.tree)
}

// eachCamera visits the cameras, of which there must be some. They have no source yet.
func (doc *document) eachCamera(visit func(id string, section cameraSection, c service.Camera) error) error {
	if len(doc.Cameras) == 0 {
		return errors.New("no cameras")
	}
	defaults := service.Camera{Settings: detect.DefaultSettings()}
	if err := doc.Defaults.apply(&defaults); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(doc.Cameras)) {
		line := lineOf(doc.tree.Content[0], "cameras", id)
		if err := alert.CheckCamera(id); err != nil {
			return atLine(line, err)
		}
		c, err := doc.Cameras[id].tune(defaults, doc.dir, line)
		if err == nil {
			err = visit(id, doc.Cameras[id], c)
		}
		if err != nil {
			return fmt.Errorf("camera %s: %w", id, err)
		}
	}
	return nil
}

func within(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path // Join would turn ./0 into a device
}
