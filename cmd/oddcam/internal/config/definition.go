package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/schedule"
	"github.com/oddcam/oddcam/stream/service"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// definitionVersion is the latest format. The earlier ones only lack some of its fields.
const definitionVersion = 3

// versionFor returns the format to write. A worker that knew no polling period would ask ten
// times a second, so it must refuse a camera that has one. It may take any other.
func versionFor(reading capture.Settings) int {
	if reading.Poll == 0 && reading.Capture == "" {
		return 2
	}
	return definitionVersion
}

// A Definition is a camera as a fleet lists it, or as it was set up on the page. A fleet's holds no secret: the
// ${NAME}s of its address are filled in by the worker that has it.
type Definition struct {
	Version int `json:"version"`
	Address
	FPS         float64          `json:"fps,omitempty"`
	Sensitivity float64          `json:"sensitivity"`
	Warmup      seconds          `json:"warmup_seconds"`
	RefitPeriod seconds          `json:"refit_period_seconds"`
	TimeZone    string           `json:"time_zone,omitempty"`
	Ignore      []detect.Polygon `json:"ignore,omitempty"`
	Zones       []detect.Zone    `json:"zones,omitempty"`
	// Armed, Plan and Reading are from version 2, as are armed zones and the evidence source.
	// Reading's polling period is from version 3.
	Armed   bool             `json:"armed,omitempty"`
	Plan    schedule.Plan    `json:"plan,omitzero"`
	Reading capture.Settings `json:"reading,omitzero"`
	// Model is the path of one to start from. It is uploaded, so no worker needs the path.
	Model string `json:"-"`
}

type seconds float64

func (s seconds) duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// Define returns the definition of a camera at an address. A path starts from dir.
func Define(a Address, dir string, c service.Camera) (d Definition, err error) {
	switch isPath := !capture.NewSource(a.Source).IsLive() && !strings.HasPrefix(a.Source, "${"); {
	case a.Source == "":
		return d, errors.New("no source")
	case capture.NewSource(a.Source).IsPipeline():
		return d, errPipeline
	case spellsOutSecret(a.Source) || spellsOutSecret(a.EvidenceSource) || variable.ReplaceAllString(a.Password, "") != "":
		return d, errors.New("a fleet stores no secret: write ${NAME} in its place, in single quotes in a shell, and " +
			"set NAME for every worker")
	case a.Username == "" && a.Password != "", a.Username != "" && isPath:
		return d, errLogin
	case isPath:
		a.Source, err = filepath.Abs(within(dir, a.Source))
	}
	s, reading := c.Settings, c.Source.Settings()
	if reading.CA != "" && err == nil {
		reading.CA, err = filepath.Abs(reading.CA)
	}
	if err != nil {
		return Definition{}, err
	}
	return Definition{
		Version: versionFor(reading), Reading: reading, Armed: s.Armed, Plan: c.Plan, Address: a,
		FPS: c.FPS, Sensitivity: s.Sensitivity, Ignore: s.Ignore, Zones: s.Zones,
		Warmup: seconds(s.Warmup.Seconds()), RefitPeriod: seconds(s.RefitPeriod.Seconds()), Model: c.Model,
		TimeZone: c.TimeZone,
	}, a.checkVariables()
}

var errPipeline = errors.New("a pipeline can write files, so a fleet takes none: name it on the command " +
	"line, or in a local config")

func spellsOutSecret(template string) bool {
	location := variable.ReplaceAllString(template, "")
	if !capture.NewSource(location).IsURL() && !filepath.IsAbs(template) {
		location = "rtsp://" + strings.TrimPrefix(location, "://") // its start is a variable, or was forgotten
	}
	return capture.NewSource(location).HasSecret()
}

var ownToken = regexp.MustCompile(`\$\{ODDCAM_\w*TOKEN\}`)

func (a Address) checkVariables() error {
	if token := ownToken.FindString(strings.Join(a.parts(), " ")); token != "" {
		return fmt.Errorf("%s is the worker's own, and is sent to no camera", token)
	}
	return nil
}

// DefaultDefinition returns one that has no address.
func DefaultDefinition() Definition {
	s := detect.DefaultSettings()
	return Definition{
		Version:     definitionVersion,
		Sensitivity: s.Sensitivity, Warmup: seconds(s.Warmup.Seconds()), RefitPeriod: seconds(s.RefitPeriod.Seconds()),
	}
}

// ParseDefinition reads one from its JSON. What that leaves out has its default.
func ParseDefinition(text []byte) (Definition, error) {
	d := DefaultDefinition()
	d.Version = 0
	if err := json.Unmarshal(text, &d); err != nil {
		return d, fmt.Errorf("its definition is not valid: %w", err)
	}
	if d.Version < 1 || d.Version > definitionVersion {
		return d, fmt.Errorf("its definition has format %d, where this oddcam reads up to %d", d.Version, definitionVersion)
	}
	return d, nil
}

// Literally returns the camera of a definition that may hold secrets, and names no variable.
func (d Definition) Literally() (service.Camera, error) {
	return d.camera(func(text string) (string, error) { return text, nil })
}

// camera fills the definition in. Recordings play in a loop.
func (d Definition) camera(fill filler) (service.Camera, error) {
	c := service.Camera{Source: capture.Source{}.With(d.Reading), Loop: true, Plan: d.Plan, FPS: d.FPS,
		TimeZone: d.TimeZone, Settings: detect.Settings{
			Armed: d.Armed, Sensitivity: d.Sensitivity, Warmup: d.Warmup.duration(), RefitPeriod: d.RefitPeriod.duration(),
			Ignore: d.Ignore, Zones: d.Zones,
		}}
	c, err := d.locate(c, "/", fill)
	if c.Source.IsPipeline() {
		return service.Camera{}, errPipeline
	}
	if err := d.checkVariables(); err != nil {
		return c, err
	}
	if err != nil {
		return c, err
	}
	return c, check(c)
}

// A List is a config file's cameras, for the fleet on its NATS servers.
type List struct {
	NATS    subscribe.Remote
	Cameras map[string]Definition
}

// LoadList reads a config file. It needs none of the cameras' secrets.
func LoadList(path string) (*List, error) { return load(path, parseList) }

func parseList(r io.Reader, dir string) (*List, error) {
	doc, err := read(r, dir)
	if err != nil {
		return nil, err
	}
	settings, err := doc.settings()
	if err != nil {
		return nil, err
	}
	list := &List{NATS: settings.NATS, Cameras: map[string]Definition{}}
	return list, doc.eachCamera(func(id string, section cameraSection, c service.Camera) (err error) {
		list.Cameras[id], err = Define(section.address(), dir, c)
		return atLine(max(section.Source.line, section.Password.line), err)
	})
}
