package service

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/web"
	"github.com/oddcam/oddcam/stream/network"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// DefaultListen is the page's usual address. If it is taken, the page gets another.
const DefaultListen = "127.0.0.1:8080"

// Settings are what a service keeps for life.
type Settings struct {
	// NATS is the server to publish to. If it has no URL, one is embedded, which listens on NATSListen.
	NATS       subscribe.Remote
	NATSListen string
	// Hub, if not empty, is the URL at which the embedded server joins another as a leaf node.
	// HubDomain is that of the hub's JetStream.
	Hub, HubDomain string
	// Worker is nil outside a fleet.
	Worker *Worker
	// Evidence is kept for EvidenceAge, within EvidenceMiB. Zero for both stands for the defaults.
	EvidenceAge time.Duration
	EvidenceMiB int64
	// Listen is the page's address, or empty for none. Token guards the page, and the embedded
	// server's controls and pictures. An address or a name beyond loopback needs one.
	Listen, Token string
	// AllowHosts lists other names by which the page is reached.
	AllowHosts []string
	// PublicURL is the page's as a phone reaches it, for links. Embedders are the origins
	// that may show the page in a frame.
	PublicURL string
	Embedders []string
	// Setup, if not nil, answers the page's requests under /api/setup: those with the token or, if there is none,
	// of this process's user.
	Setup http.Handler
	// Notifiers and MQTT run beside the cameras or, for a fleet, in [Notify].
	Notifiers []notify.Notifier
	MQTT      notify.MQTT
	// Heartbeat, if not empty, is a URL to request each minute while all is well. It is never printed.
	Heartbeat string
	// Network may be nil, for pixels alone. The service fetches it if need be, and closes it.
	Network *network.Network
	// State is the folder for what outlasts the process, or empty for none.
	State string
}

// DefaultSettings returns those of `oddcam run`, but for its state folder.
func DefaultSettings() Settings {
	kept := history.DefaultRetention()
	return Settings{
		NATSListen: outbox.DefaultAddress, HubDomain: outbox.DefaultHubDomain, Listen: DefaultListen,
		EvidenceAge: kept.Age, EvidenceMiB: kept.MiB,
	}
}

func (s Settings) retention() history.Retention {
	return cmp.Or(history.Retention{Age: s.EvidenceAge, MiB: s.EvidenceMiB}, history.DefaultRetention())
}

// Validate reports settings that do not go together.
func (s Settings) Validate() error {
	if err := s.validateNotifiers(); err != nil {
		return err
	}
	if err := s.MQTT.Validate(); err != nil {
		return err
	}
	if err := s.validateOrigins(); err != nil {
		return err
	}
	if err := s.retention().Validate(); err != nil {
		return err
	}
	if s.Listen != "" {
		if err := web.CheckHosts(s.hosts(), s.Token); err != nil {
			return err
		}
	}
	switch {
	case s.Hub != "" && s.NATS.URL != "":
		return errors.New("only the embedded NATS server can join a hub, so give a hub or a NATS URL")
	case s.Worker != nil && s.NATS.URL == "":
		return errors.New("a worker needs the URL of the fleet's NATS servers")
	case s.Worker != nil:
		return s.Worker.validate()
	}
	return nil
}

func (s Settings) validateNotifiers() error {
	names := map[string]bool{}
	for _, n := range s.Notifiers {
		if err := n.Validate(); err != nil {
			return fmt.Errorf("notifier %s: %w", n, err)
		}
		if names[n.Key()] {
			return fmt.Errorf("two notifiers are named %s: give each a name of its own", n)
		}
		names[n.Key()] = true
	}
	return nil
}

var originPattern = regexp.MustCompile(`^https?://[\w.:\[\]-]+`)

func (s Settings) validateOrigins() error {
	if s.PublicURL != "" && !originPattern.MatchString(s.PublicURL) {
		return errors.New("the public URL must start with http:// or https://")
	}
	if s.Heartbeat != "" && !originPattern.MatchString(s.Heartbeat) {
		return errors.New("the heartbeat's URL must start with http:// or https://")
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
