package service

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/schedule"
)

// DefaultListen is the page's usual address. If it is taken, the page gets another.
const DefaultListen = "127.0.0.1:8080"

// Settings are what a service keeps for life.
type Settings struct {
	// NATS is the server to publish to. If it has no URL, one is embedded, which
	// listens on NATSListen and joins Hub if that has a URL.
	NATS       bus.Remote
	NATSListen string
	Hub        bus.Hub
	// Worker is nil outside a fleet.
	Worker   *fleet.Options
	Evidence bus.Retention
	// Listen is the page's address, or empty for none. Beyond loopback it needs a Token.
	Listen, Token string
	// AllowHosts lists other names by which the page is reached.
	AllowHosts []string
	// PublicURL is the page's as a phone reaches it, for links. Embedders are the origins
	// that may show the page in a frame.
	PublicURL string
	Embedders []string
	// Notifiers and MQTT run beside the cameras or, for a fleet, in [Notify].
	Notifiers []notify.Notifier
	MQTT      notify.MQTT
	// State is the folder for what outlasts the process, or empty for none.
	State string
}

// Validate reports settings that do not go together.
func (s Settings) Validate() error {
	if err := cmp.Or(s.validateNotifiers(), s.MQTT.Validate(), s.validateOrigins()); err != nil {
		return err
	}
	switch {
	case s.Hub.URL != "" && s.NATS.URL != "":
		return errors.New("only the embedded NATS server can join a hub, so give a hub or a NATS URL")
	case s.Worker != nil && s.NATS.URL == "":
		return errors.New("a worker needs the URL of the fleet's NATS servers")
	case s.Worker != nil:
		return s.Worker.Validate()
	}
	return nil
}

func (s Settings) validateNotifiers() error {
	names := map[string]bool{}
	for _, n := range s.Notifiers {
		if err := n.Validate(); err != nil {
			return fmt.Errorf("notifier %s: %w", n, err)
		}
		if names[n.String()] {
			return fmt.Errorf("two notifiers are named %s: give each a name of its own", n)
		}
		names[n.String()] = true
	}
	return nil
}

var originPattern = regexp.MustCompile(`^https?://[\w.:\[\]-]+`)

func (s Settings) validateOrigins() error {
	if s.PublicURL != "" && !originPattern.MatchString(s.PublicURL) {
		return errors.New("the public URL must start with http:// or https://")
	}
	for _, origin := range s.Embedders {
		if originPattern.FindString(origin) != strings.TrimSuffix(origin, "/") || origin == "" {
			return fmt.Errorf("%q is not an origin such as https://home.example:8123", origin)
		}
	}
	return nil
}

// hosts returns the names by which the page is reached.
func (s Settings) hosts() []string {
	if u, err := url.Parse(s.PublicURL); err == nil && u.Host != "" {
		return append(slices.Clip(s.AllowHosts), u.Hostname())
	}
	return s.AllowHosts
}

// A Camera holds one camera's settings.
type Camera struct {
	Source capture.Source
	// EvidenceSource, if it is a URL, is a larger stream of the same view, for snapshots and clips.
	EvidenceSource capture.Source
	// Loop plays recordings again and again.
	Loop bool
	// Model is the path of one to start from, if any.
	Model string
	// FPS, if not 0, takes the place of the source's own timing.
	FPS      float64
	Settings detect.Settings
	// Plan changes the settings by the clock.
	Plan schedule.Plan
	// TimeZone is where the camera is, as [LoadTimeZone] takes it.
	TimeZone string
}

// LoadTimeZone returns the time zone with a name such as Europe/Berlin, or the
// local one for no name.
func LoadTimeZone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not the name of a time zone, such as Europe/Berlin or UTC; capitals matter", name)
	}
	return zone, nil
}

// Prepare loads the camera's model, and makes sure of its clips if it has any.
func (c Camera) Prepare(id string) (pipeline.Camera, error) {
	setup, err := c.setup()
	config := pipeline.Config{Camera: id, Settings: c.Settings, FPS: c.FPS, TimeZone: setup.TimeZone, Model: setup.Model}
	return pipeline.Camera{Config: config, Source: c.Source, EvidenceSource: c.EvidenceSource, Loop: c.Loop}, err
}

func (c Camera) setup() (setup camera.Setup, err error) {
	setup = camera.Setup{Source: c.Source, EvidenceSource: c.EvidenceSource, Loop: c.Loop, Plan: c.Plan, Setup: analyse.Setup{Settings: c.Settings, FPS: c.FPS}}
	setup.TimeZone, err = LoadTimeZone(c.TimeZone)
	err = cmp.Or(err, c.Plan.Validate())
	if err == nil && !c.Source.IsLive() {
		_, err = c.Source.Clips()
	}
	if err == nil && c.Model != "" {
		setup.Model, err = pipeline.LoadModel(c.Model)
	}
	return setup, err
}
