package service

import (
	"errors"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/pipeline"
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
	// State is the folder for what outlasts the process, or empty for none.
	State string
}

// Validate reports settings that do not go together.
func (s Settings) Validate() error {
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

// A Camera holds one camera's settings.
type Camera struct {
	Source capture.Source
	// Loop plays recordings again and again.
	Loop bool
	// Model is the path of one to start from, if any.
	Model string
	// FPS, if not 0, takes the place of the source's own timing.
	FPS      float64
	Settings detect.Settings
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
func (c Camera) Prepare(id string) (p pipeline.Camera, err error) {
	p = pipeline.Camera{Source: c.Source, Loop: c.Loop, Config: pipeline.Config{Camera: id, Settings: c.Settings, FPS: c.FPS}}
	if p.TimeZone, err = LoadTimeZone(c.TimeZone); err != nil {
		return p, err
	}
	if !c.Source.IsLive() {
		if _, err := capture.FindClips(c.Source.String()); err != nil {
			return p, err
		}
	}
	if c.Model != "" {
		p.Model, err = pipeline.LoadModel(c.Model)
	}
	return p, err
}
