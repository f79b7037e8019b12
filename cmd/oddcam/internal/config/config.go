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
	"github.com/oddcam/oddcam/stream/web"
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
	Evidence   bus.Retention
	// Listen is the page's address, or empty for none.
	Listen, Token string
	AllowHosts    []string
	State         string
}

// A Camera holds one camera's settings.
type Camera struct {
	Source capture.Source
	// Loop plays recordings again and again.
	Loop     bool
	Model    string
	FPS      float64
	Settings detect.Settings
}

// These types are the file's syntax. A pointer is nil for a key that is left out.
type (
	document struct {
		NATS         natsSection
		Evidence     evidenceSection
		Listen       *value[string]
		Token, State value[string]
		AllowHosts   []value[string] `yaml:"allow_hosts"`
		Defaults     tuning
		Cameras      map[string]cameraSection
	}
	natsSection struct {
		URL, Listen, Credentials, Token, CA, Cert, Key value[string]
	}
	evidenceSection struct {
		MaxAge *value[time.Duration] `yaml:"max_age"`
		MaxMiB *value[int64]         `yaml:"max_mib"`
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

	c := &Config{Cameras: map[string]Camera{}}
	if c.Service, err = doc.service(dir); err != nil {
		return nil, err
	}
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

func (doc *document) service(dir string) (Service, error) {
	n := doc.NATS
	s := Service{
		NATS: bus.Remote{
			URL: n.URL.value, Token: n.Token.value, Credentials: within(dir, n.Credentials.value),
			CA: within(dir, n.CA.value), Cert: within(dir, n.Cert.value), Key: within(dir, n.Key.value),
		},
		NATSListen: cmp.Or(n.Listen.value, bus.DefaultAddress), Evidence: bus.DefaultRetention(),
		Listen: web.DefaultAddress, Token: doc.Token.value, State: within(dir, doc.State.value),
	}
	if doc.Listen != nil {
		s.Listen = doc.Listen.value
	}
	for _, host := range doc.AllowHosts {
		s.AllowHosts = append(s.AllowHosts, host.value)
	}
	if age := doc.Evidence.MaxAge; age != nil {
		if s.Evidence.Age = age.value; s.Evidence.Validate() != nil {
			return s, atLine(age.line, s.Evidence.Validate())
		}
	}
	if size := doc.Evidence.MaxMiB; size != nil {
		s.Evidence.MiB = size.value
		return s, atLine(size.line, s.Evidence.Validate())
	}
	return s, nil
}

func within(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path // Join would turn ./0 into a device
}
