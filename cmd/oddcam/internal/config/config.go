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
	"github.com/oddcam/oddcam/stream/service"
)

// maxSize bounds a config file.
const maxSize = 1 << 20

// NoNetwork stands in the place of the network's folder, for pixels alone.
const NoNetwork = "none"

// A Config is everything that `oddcam run` is told.
type Config struct {
	service.Settings
	Cameras map[string]service.Camera
	// Variables are those that a worker lets the fleet's cameras use.
	Variables Allowlist
	// NetworkFolder is as --network takes it.
	NetworkFolder string
}

// These types are the file's syntax. A pointer is nil for a key that is left out.
type (
	document struct {
		NATS       natsSection
		Fleet      fleetSection
		Evidence   evidenceSection
		Listen     *value[string]
		Token      value[token]
		State      value[string]
		Network    value[string]
		AllowHosts []value[string] `yaml:"allow_hosts"`
		PublicURL  value[string]   `yaml:"public_url"`
		Heartbeat  value[string]
		Embed      list[string]
		Notify     []notifySection
		MQTT       mqttSection
		Defaults   tuning
		Cameras    map[string]cameraSection

		// dir is the file's folder, and tree has its lines.
		dir  string
		tree yaml.Node
	}
	natsSection struct {
		URL, Listen, Credentials, CA, Cert, Key value[string]
		Token                                   value[token]
		Hub                                     value[string]
		HubDomain                               value[string] `yaml:"hub_domain"`
	}
	fleetSection struct {
		Join      value[bool]
		Worker    value[string]
		Capacity  value[int64]
		Variables []value[string]
	}
	evidenceSection struct {
		MaxAge *value[time.Duration] `yaml:"max_age"`
		MaxMiB *value[int64]         `yaml:"max_mib"`
	}
	tuning struct {
		Sensitivity, FPS                 *value[float64]
		Warmup                           *value[time.Duration]
		RefitPeriod                      *value[time.Duration] `yaml:"refit_period"`
		TimeZone                         *value[string]        `yaml:"time_zone"`
		Capture, Transport, CA, Hardware *value[string]
		Armed                            *arming
		SensitivityDuring                map[string]value[float64] `yaml:"sensitivity_during"`
		Timeout, Poll                    *value[time.Duration]
	}
	cameraSection struct {
		Source, Username, Password value[template]
		EvidenceSource             value[template] `yaml:"evidence_source"`
		Model, Fingerprint         value[string]
		Tuning                     tuning `yaml:",inline"`
		Ignore                     []value[detect.Polygon]
		Zones                      map[string]zoneSection
	}
	zoneSection struct {
		Polygon     value[detect.Polygon]
		Sensitivity *value[float64]
		Armed       arming
		Stay        *value[time.Duration]
	}
)

// Load reads a config file. Its relative paths start from its own folder.
func Load(path string) (*Config, error) { return load(path, parse) }

// LoadViews reads only how a file's cameras are judged, and so needs none of its variables.
// The cameras have no source.
func LoadViews(path string) (*Config, error) {
	return load(path, func(r io.Reader, dir string) (*Config, error) {
		doc, err := read(r, dir)
		if err != nil {
			return nil, err
		}
		c := doc.newConfig()
		return c, doc.eachView(func(id string, _ cameraSection, camera service.Camera) error {
			c.Cameras[id] = camera
			return nil
		})
	})
}

func (doc *document) newConfig() *Config {
	c := &Config{Cameras: map[string]service.Camera{}, NetworkFolder: doc.Network.value}
	if c.NetworkFolder != NoNetwork {
		c.NetworkFolder = within(doc.dir, c.NetworkFolder)
	}
	return c
}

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
	c := doc.newConfig()
	if c.Settings, err = doc.settings(); err != nil {
		return nil, err
	}
	if err := doc.notifiers(&c.Settings); err != nil {
		return nil, err
	}
	if c.Worker != nil && len(doc.Cameras) > 0 {
		return nil, atLine(doc.Fleet.Join.line,
			errors.New("a worker gets its cameras from the fleet: move these there with `oddcam cameras add --config`"))
	} else if c.Worker != nil {
		c.Variables, err = doc.Fleet.allowlist()
		return c, err
	}
	return c, doc.eachCamera(func(id string, section cameraSection, camera service.Camera) (err error) {
		camera, err = section.locate(camera, dir)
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
	index, err := doc.findTree(text)
	if err != nil {
		return nil, err
	}
	usedVariables.addAll(&doc.tree)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	for range index + 1 {
		if err := decoder.Decode(doc); err != nil && !errors.Is(err, io.EOF) {
			return nil, plainError(err)
		}
	}
	return doc, nil
}

// findTree parses the one YAML document that is not empty, and returns its index.
func (doc *document) findTree(text []byte) (index int, _ error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for i := 0; ; i++ {
		var tree yaml.Node
		err := decoder.Decode(&tree)
		switch {
		case errors.Is(err, io.EOF):
			return index, checkKeys(&doc.tree)
		case err != nil:
			return 0, err
		case isNull(tree.Content[0]):
		case !doc.tree.IsZero():
			return 0, atLine(tree.Line, errors.New("--- starts a second document, which would not be read: remove that line"))
		default:
			doc.tree, index = tree, i
		}
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// checkKeys refuses a key that YAML takes for null, since decoding would drop it without a word.
func checkKeys(node *yaml.Node) error {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && isNull(child) {
			return atLine(child.Line, fmt.Errorf("YAML reads the name %s as no name at all: put it in quotes",
				cmp.Or(child.Value, "here")))
		}
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}

// A visitor is given a camera with no source yet.
type visitor func(id string, section cameraSection, c service.Camera) error

// eachCamera is [document.eachView] for cameras that are to be watched.
func (doc *document) eachCamera(visit visitor) error {
	return doc.eachView(func(id string, section cameraSection, c service.Camera) error {
		if section.Source.value == "" {
			return atLine(lineOf(doc.tree.Content[0], "cameras", id), errors.New("no source"))
		}
		return visit(id, section, c)
	})
}

// eachView visits the cameras. A file that is being written has none, so that must be said as `cameras: {}`.
func (doc *document) eachView(visit visitor) error {
	if doc.Cameras == nil {
		return errors.New("no cameras: to have only those of the page, write `cameras: {}`")
	}
	defaults := service.Camera{Settings: detect.DefaultSettings()}
	if err := doc.Defaults.apply(&defaults, doc.dir); err != nil {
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
	if dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path // Join would turn ./0 into a device
}
